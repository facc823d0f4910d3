namespace Backcast.Tests;

internal sealed class TimeTests : Scene
{
    public static void AClaimIsHeldToTheDelayByDefault()
    {
        // The server's own estimate is 90.
        foreach (LagPolicy policy in (LagPolicy[])[new(6, 15), new() { InterpolationDelay = 6, MaxRewind = 15 }])
        {
            Equal((policy.RewindTime(100, 4, 91.25), policy.RewindTime(100, 4, 99)), (91.25, 96));
            Equal(policy.RewindBetween(100, 4, new Blend(86, 100, 0.5f)), new Blend(93, 93, 0));
        }
        Equal(new LagPolicy(6, 15, double.PositiveInfinity).RewindTime(100, 4, 99), 99);
        Equal(new LagPolicy(6, 15, double.Epsilon).RewindTime(100, 4, 91.25), 90);
    }

    public void AGapBeyondMaxGapIsARest()
    {
        Equal(Tracker.MaxGap, 16);
        Tracker.Snapshot(Runner, At(30, 10), 30);
        Equal((Tracker.PoseAt(Runner, 20)?.Pose, Tracker.PoseAt(Runner, 29.5)?.Pose), (At(10, 10), At(20, 10)));
        Tracker.MaxGap = double.PositiveInfinity;
        Tracker.Snapshot(Runner, At(62, 10), 62);
        Equal(Tracker.PoseAt(Runner, 54)?.Pose, At(54, 10));
        Fails(() => Tracker.MaxGap = 0, Status.InvalidArgument, "max_gap");
        Equal(Tracker.MaxGap, double.PositiveInfinity);
    }

    public void ADeathKeepsTheWindowAndTheBonesAndEndsABlend()
    {
        Tracker.Despawn(Guard, 11);
        Equal((Tracker.Oldest, Tracker.Now), (-6, 11));
        Equal(Tracker.ReadPose(Query.BlendTo(11, 0.99f), Guard), At(5, 20));
        Equal(Tracker.ReadPose(Query.BlendTo(11, 1), Guard), null);
        Tracker.SnapshotRootOnly(Guard, At(5, 0), 12);
        Equal(Tracker.PartPoseAt(Guard, 1, 12)?.Pose, At(5, 10));
    }

    public void ALateTickLosesNothing() => Equal(PlayWithoutUpdates(999, 999), (false, false));

    // That is well over the mebibyte of calls that may wait.
    public void AForgottenRecorderSaysThatItLostCalls() => Equal(PlayWithoutUpdates(11, 40_000), (true, true));

    private (bool HasLostCalls, bool IsCutShort) PlayWithoutUpdates(int firstTick, int lastTick)
    {
        using var file = new MemoryStream();
        using var recorder = new Recorder(file);
        recorder.Update(Tracker);
        for (int tick = firstTick; tick <= lastTick; tick++)
        {
            Tracker.Snapshot(Runner, At(tick, 10), tick);
        }
        recorder.AddShot(Tracker, Query.Begin(lastTick), From(lastTick));
        recorder.Finish();

        file.Position = 0;
        using var playback = new Playback(file);
        Hit? last = null;
        while (playback.Advance() is Played played)
        {
            last = played.Shot.Hit ?? last;
        }
        Equal(last, Tracker.CastRay(Query, From(lastTick))!.Value);
        return (playback.HasLostCalls, playback.IsCutShort);
    }
}
