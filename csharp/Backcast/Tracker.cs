using Backcast.Interop;
using static Backcast.Interop.Calls;

namespace Backcast;

/// <summary>
/// Records where bodies were over a window of time, and answers exact queries at any time in it. Ids are your own, and
/// time is in any unit. Any number of threads may query while none records.
/// </summary>
public sealed partial class Tracker : Handle
{
    private readonly Playback? lender;

    /// <summary>
    /// Rewinds reach back by the window. The rate is a body's snapshots per unit of time: one that ends a rest takes
    /// 1 / rate for its first move. Buckets, up to 1,024 or 0 for the default, trade memory for faster queries and change
    /// no answer.
    /// </summary>
    /// <exception cref="BackcastException">InvalidArgument.</exception>
    public Tracker(double window, double rate, uint buckets = 0) =>
        Check(Native.backcast_tracker_create(window, rate, buckets, out handle));

    internal Tracker(IntPtr pointer, Playback? lender = null) : base(pointer)
    {
        bool isAdded = false;
        lender?.DangerousAddRef(ref isAdded);
        this.lender = lender;
    }

    /// <summary>
    /// How far apart two samples of a body may be and still blend all the way. At first it is the window. After a longer gap
    /// the body has rested: it held its poses until 1 / rate before the new sample. It is above 0, and with infinity every
    /// gap blends. It applies to later samples, and outlasts <see cref="Clear"/> and a rollback.
    /// </summary>
    /// <exception cref="BackcastException">InvalidArgument.</exception>
    public double MaxGap
    {
        get
        {
            Check(Native.backcast_tracker_max_gap(this, out double maxGap));
            return maxGap;
        }
        set => Check(Native.backcast_tracker_set_max_gap(this, value));
    }

    /// <summary>A copy that shares the static bodies, for another thread to query while this one records.</summary>
    public Tracker Clone() => Made(Native.backcast_tracker_clone(this, out IntPtr made), new Tracker(made));

    /// <summary>Registers a body. No query finds it before its first snapshot.</summary>
    /// <exception cref="BackcastException">InvalidArgument, DuplicateId.</exception>
    public void Track(ulong id, Body body) => Check(Native.backcast_tracker_track(this, id, body));

    /// <summary>Registers a body that is at this pose at every time, such as the level.</summary>
    /// <exception cref="BackcastException">InvalidArgument, DuplicateId.</exception>
    public void TrackStatic(ulong id, Body body, Pose pose) => Check(Native.backcast_tracker_track_static(this, id, body, pose));

    /// <summary>Makes the body's next snapshot a jump. Its past is kept.</summary>
    /// <exception cref="BackcastException">UnknownId, StaticBody, Retired.</exception>
    public void MarkTeleport(ulong id) => Check(Native.backcast_tracker_mark_teleport(this, id));

    /// <summary>Changes a body's parts, but not their number, from a time on.</summary>
    /// <exception cref="BackcastException">InvalidArgument, UnknownId, Retired, TimeWentBackwards.</exception>
    public void SetBody(ulong id, Body body, double time) => Check(Native.backcast_tracker_set_body(this, id, body, time));

    /// <summary>Makes a body absent from a time until its next snapshot. Earlier rewinds still hit it.</summary>
    /// <exception cref="BackcastException">InvalidArgument, UnknownId, StaticBody, Retired, TimeWentBackwards.</exception>
    public void Despawn(ulong id, double time) => Check(Native.backcast_tracker_despawn(this, id, time));

    /// <summary>Despawns a body for good, and untracks it once the window has passed the time.</summary>
    /// <exception cref="BackcastException">InvalidArgument, UnknownId, StaticBody, Retired, TimeWentBackwards.</exception>
    public void Retire(ulong id, double time) => Check(Native.backcast_tracker_retire(this, id, time));

    /// <summary>Forgets a body's history at once. It stays tracked.</summary>
    /// <exception cref="BackcastException">UnknownId, StaticBody, Retired.</exception>
    public void Reset(ulong id) => Check(Native.backcast_tracker_reset(this, id));

    /// <summary>Forgets a body and its history at once.</summary>
    /// <exception cref="BackcastException">UnknownId.</exception>
    public void Untrack(ulong id) => Check(Native.backcast_tracker_untrack(this, id));

    /// <summary>
    /// Moves the clock and the window on, as a snapshot would. <see cref="Despawn"/>, <see cref="Retire"/> and
    /// <see cref="SetBody"/> move only the clock, unless the window would then be over twice its length.
    /// </summary>
    /// <exception cref="BackcastException">InvalidArgument.</exception>
    public void Advance(double time) => Check(Native.backcast_tracker_advance(this, time));

    /// <summary>
    /// Undoes every call that was given a later time, and sets the clock to this one, which must lie in the window.
    /// Tracking, untracking and resetting are not undone, and <see cref="Oldest"/> stays.
    /// </summary>
    /// <exception cref="BackcastException">InvalidArgument, NoTimeYet, TooOld, TooNew.</exception>
    public void RollBack(double time) => Check(Native.backcast_tracker_roll_back(this, time));

    /// <summary>Makes the parts that match, such as doors, count as the level in explanations.</summary>
    public void SetScenery(Mask mask) => Check(Native.backcast_tracker_set_scenery(this, mask.Bits, mask.Flags));

    /// <summary>Forgets every body, and the time.</summary>
    public void Clear() => Check(Native.backcast_tracker_clear(this));

    private protected override void Destroy()
    {
        if (lender == null)
        {
            Native.backcast_tracker_destroy(handle);
        }
        lender?.DangerousRelease();
    }
}
