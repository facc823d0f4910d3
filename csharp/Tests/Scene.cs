namespace Backcast.Tests;

/// <summary>
/// The runner is a unit ball at z = 10 whose x is the tick. The guard stands at x = 5, with balls of categories 2 and 6
/// at z = 20 and 30. Ticks 0 to 10 are recorded, and the query sees tick 5, when all three are in line.
/// </summary>
internal abstract class Scene : IDisposable
{
    protected const ulong Runner = 1, Guard = 2, Wall = 9;

    protected Scene()
    {
        Single = new Body(Ball);
        using var pair = new Body(new Part(Ball) { Category = 2 }, new Part(Ball) { Category = 6, Offset = At(0, 4) });
        Tracker.Track(Runner, Single);
        Tracker.Track(Guard, pair);
        for (int tick = 0; tick <= 10; tick++)
        {
            Tracker.SnapshotMany([new(Guard, At(5, 20), 2), new(Runner, At(tick, 10))], 2, [At(0, 0), At(0, 6)], 2, tick);
        }
    }

    protected Shape Ball { get; } = Shape.Sphere(1);

    protected Body Single { get; }

    protected Tracker Tracker { get; } = new(16, 1);

    protected Query Query { get; } = new Query().Begin(5);

    public void Dispose() => Array.ForEach<Handle>([Ball, Single, Tracker, Query], handle => handle.Dispose());

    protected static Pose At(float x, float z) => new(new Vec3(x, 0, z));

    protected static Ray From(float x) => new(new Vec3(x, 0, 0), new Vec3(0, 0, 100));
}
