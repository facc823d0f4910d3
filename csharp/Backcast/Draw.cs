using Backcast.Interop;

namespace Backcast;

/// <summary>A segment of a wireframe. Its id is the body's, or 0 for a lone shape.</summary>
public readonly record struct Line(ulong Id, Vec3 From, Vec3 To);

/// <summary>
/// Shapes and the rewound world as line segments, for debugging. Each call replaces a list's contents.
/// </summary>
public static class Draw
{
    /// <summary>A shape's edges and, where it is round, its outlines.</summary>
    /// <exception cref="BackcastException">InvalidArgument.</exception>
    public static void Shape(Shape shape, Pose pose, List<Line> lines)
    {
        var list = new Listing<Line>();
        while (list.MustRetry(Native.backcast_draw_shape(shape, pose, list.Room, list.Capacity, out list.Count))) { }
        list.MoveTo(lines, nameof(lines));
    }

    /// <summary>Every part that the query accepts. A level has three lines for each triangle, so mask it out.</summary>
    /// <exception cref="BackcastException">InvalidArgument, NoTimeYet, TooOld, TooNew.</exception>
    public static void World(Tracker tracker, Query query, List<Line> lines)
    {
        var list = new Listing<Line>();
        while (list.MustRetry(Native.backcast_draw_world(tracker, query, list.Room, list.Capacity, out list.Count))) { }
        list.MoveTo(lines, nameof(lines));
    }
}
