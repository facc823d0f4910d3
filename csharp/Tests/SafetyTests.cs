using System.Runtime.CompilerServices;

namespace Backcast.Tests;

internal sealed class SafetyTests : Scene
{
    public void ErrorsCarryTheLibrarysMessage()
    {
        Fails(() => Shape.Sphere(-1), Status.InvalidArgument, "radius");
        Fails(() => Tracker.Snapshot(Runner, default, 11), Status.InvalidArgument, "zero quaternion");
        Fails(() => Tracker.Snapshot(Runner, At(1e30f, 0), 11), Status.InvalidArgument, "within ±1e15");
        Fails(() => Tracker.Track(Runner, Single), Status.DuplicateId, "body 1");
        Fails(() => Tracker.CastRay(Query.Begin(-99), From(0)), Status.TooOld, "-99");
        Fails(() => Tracker.CastRayAll(new Query(), From(0), []), Status.InvalidArgument, "never begun");
        Fails(() => Capture.Load("missing 争.capture"), Status.Io, "missing 争.capture");
    }

    public void NoArgumentReachesBeyondManagedMemory()
    {
        Throws<ArgumentOutOfRangeException>(() => Tracker.SnapshotMany(new Snapshot[1], 2, [], 0, 11), "snapshots");
        Throws<ArgumentOutOfRangeException>(() => Tracker.SnapshotMany([], 0, [], -1, 11), "locals");
        Throws<ArgumentOutOfRangeException>(() => Tracker.CastRayMany(Query, new Shot[2], 2, new Status[2], new Hit[1]), "hits");
        Throws<ArgumentOutOfRangeException>(() => Tracker.CastRayMany(Query, new Shot[2], 2, new Status[1], new Hit[2]), "statuses");
        Throws<ArgumentOutOfRangeException>(() => Tracker.CastRayAnyMany(Query, new Shot[1], 2, new Status[2]), "lines");
        Throws<ArgumentOutOfRangeException>(() => Tracker.SweepPath(Query, Ball, new Waypoint[1], 2), "path");
        Fails(() => Tracker.SnapshotMany([new(Guard, At(0, 0), 2)], 1, new Pose[1], 1, 11), Status.InvalidArgument, "local_count");
        Throws<ArgumentException>(() => Shape.Mesh(new Vec3[3], [0, 1]), "three");
        Throws<ArgumentException>(() => Shape.Mesh(new Vec3[3], [0, 1, -2]), "-2");
        Throws<ArgumentException>(() => Capture.Load("a\0b"), "zero character");
        Throws<ArgumentNullException>(() => Tracker.CastRay(null!, From(0)));
        Throws<ArgumentNullException>(() => Tracker.CastRayAll(Query, From(0), null!));
        Throws<ArgumentNullException>(() => _ = new Body(new Part(null!)));
    }

    public void ABadLineIsNeverClear()
    {
        var statuses = new Status[2];
        foreach (Ray bad in (Ray[])[From(float.NaN), From(50) with { Translation = new Vec3(0, 0, float.PositiveInfinity) }])
        {
            True(Tracker.CastRayAny(Query, bad));
            Tracker.CastRayAnyMany(Query, [new(5, From(50)), new(5, bad)], 2, statuses);
            True(statuses.SequenceEqual([Status.NotFound, Status.InvalidArgument]));
            Fails(() => Tracker.Sweep(Query, Ball, new Pose(bad.Origin), bad.Translation, 6), Status.InvalidArgument, "finite");
        }
    }

    public void ABatchThatThrowsLeavesNoAnswer()
    {
        Shot[] lines = [new(5, From(5)), new(5, From(5))];
        Action<Query, Status[]>[] batches =
        [
            (query, statuses) => Tracker.CastRayAnyMany(query, lines, 2, statuses),
            (query, statuses) => Tracker.CastRayMany(query, lines, 2, statuses, new Hit[2]),
        ];
        using Query blended = new Query().Begin(5).BlendTo(6, 0.5f), disposed = new();
        disposed.Dispose();
        foreach (Query query in (Query[])[Query.Matching((_, _) => throw new FormatException()), blended, disposed])
        {
            foreach (Action<Query, Status[]> batch in batches)
            {
                Status[] statuses = [Status.NotFound, Status.NotFound, Status.NotFound];
                Throws<Exception>(() => batch(query, statuses));
                True(statuses.SequenceEqual([Status.InvalidArgument, Status.InvalidArgument, Status.NotFound]));
            }
        }
    }

    public void ADisposedHandleIsRefusedButItsShareLivesOn()
    {
        Ball.Dispose();
        Single.Dispose();
        Equal(Tracker.CastRay(Query, From(5))?.Id, Runner);
        Throws<ObjectDisposedException>(() => Tracker.Track(Wall, Single));
        Throws<ObjectDisposedException>(() => Shape.Compound((Ball, At(0, 0))));
    }

    public void AHandleThatAPredicateDisposesOfOutlivesItsQuery()
    {
        Equal(Tracker.CastRay(Query.Matching((_, _) => Close(Tracker) && Close(Query)), From(5))?.Id, Runner);
        Throws<ObjectDisposedException>(() => Tracker.Advance(11));
    }

    public void WhatAPredicateThrowsComesOutOfItsQuery()
    {
        int calls = 0;
        Query.Matching((_, _) => throw new FormatException($"call {++calls}"));
        Throws<FormatException>(() => Tracker.CastRayAll(Query, From(5), []), "call 1");
        Throws<FormatException>(() => Tracker.Explain(Query, From(5)), "call 2");
        Fails(() => Tracker.CastRay(Query.Matching((id, _) => { Tracker.Untrack(id); return true; }), From(5)), Status.InCallback, "callback");
        Equal(Tracker.CastRay(Query.Begin(5), From(5))?.Id, Runner);
    }

    public void APredicateMayCollectAndListOnItsOwn()
    {
        (List<Line> outer, List<Line> inner, List<Line> plain) = ([], [], []);
        Draw.World(Tracker, Query, plain);
        Draw.World(Tracker, new Query().Begin(5).Matching((_, _) =>
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Draw.Shape(Ball, At(99, 99), inner);
            return true;
        }), outer);
        True(outer.SequenceEqual(plain) && inner.Count > 0);
    }

    public static void QueriesThatTheirOwnPredicatesReferToAreCollected()
    {
        WeakReference[] queries = [.. Enumerable.Range(0, 100).Select(_ => ForgottenQuery())];
        GC.Collect();
        // Mono scans stacks conservatively, so it may keep a few.
        True(queries.Count(query => query.IsAlive) < 10);
    }

    public void ThreadsQueryAtOnceAndKeepTheirOwnErrors()
    {
        Parallel.For(0, 8, thread =>
        {
            using var query = new Query();
            List<Hit> hits = [];
            for (int round = 0; round < 200; round++)
            {
                Tracker.CastRayAll(query.Begin(thread).Matching((id, _) => id == Runner), From(thread), hits);
                Equal(hits.Single().Pose, At(thread, 10));
                Fails(() => Tracker.PoseAt(100 + (ulong)thread, 0), Status.UnknownId, $"body {100 + thread}");
            }
        });
    }

    private static bool Close(Handle handle)
    {
        handle.Dispose();
        return true;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static WeakReference ForgottenQuery()
    {
        var query = new Query();
        return new WeakReference(query.Matching((_, _) => query.IsClosed));
    }
}
