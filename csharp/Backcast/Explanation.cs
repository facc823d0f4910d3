using System.Runtime.InteropServices;
using Backcast.Interop;
using static Backcast.Interop.Calls;

namespace Backcast;

/// <summary>Why a shot hit or missed. It never changes, and needs its tracker no more.</summary>
public sealed class Explanation : Handle
{
    internal Explanation(IntPtr pointer) : base(pointer)
    {
    }

    /// <summary>What the shot hits, or null.</summary>
    public Hit? Hit => Check(Native.backcast_explanation_hit(this, out Hit hit)) ? hit : null;

    /// <summary>Whether the hit is on a static body or on scenery.</summary>
    public bool Blocked => Check(Native.backcast_explanation_is_blocked(this));

    /// <summary>What the hit stood in the way of: the next one that is on neither the level nor the victim.</summary>
    public Hit? Behind => Check(Native.backcast_explanation_behind(this, out Hit hit)) ? hit : null;

    /// <summary>The nearest accepted part that is not of the level, if the shot touches no such part.</summary>
    public NearMiss? NearMiss => Check(Native.backcast_explanation_near_miss(this, out NearMiss miss)) ? miss : null;

    /// <summary>The parts that the shot crossed before its hit but could not hit, nearest first.</summary>
    public PassedOver[] GetPassedOver()
    {
        var list = new Listing<PassedOver>();
        while (list.MustRetry(Native.backcast_explanation_passed_over(this, list.Room, list.Capacity, out list.Count))) { }
        return list.ToArray();
    }

    /// <summary>The explanation as a sentence.</summary>
    public override string ToString() => Describe(IntPtr.Zero, IntPtr.Zero);

    /// <summary>The sentence, with name(id, part) for each part.</summary>
    public string Describe(Func<ulong, uint, string> name)
    {
        NotNull(name, nameof(name));
        var pinned = new List<GCHandle>();
        using var context = new Context((ulong id, uint part) =>
        {
            var text = GCHandle.Alloc(Encode(name(id, part), nameof(name)), GCHandleType.Pinned);
            pinned.Add(text);
            return text.AddrOfPinnedObject();
        });
        try
        {
            return Describe(Callbacks.Namer, context.Pointer);
        }
        finally
        {
            pinned.ForEach(text => text.Free());
        }
    }

    private string Describe(IntPtr name, IntPtr context)
    {
        var text = new Listing<byte>();
        while (text.MustRetry(Native.backcast_explanation_describe(this, name, context, text.Room, text.Capacity, out text.Count))) { }
        return text.ToText()!;
    }

    private protected override void Destroy() => Native.backcast_explanation_destroy(handle);
}

/// <summary>
/// Why a part that a shot crossed does not count. If several hold, it is the first.
/// </summary>
public enum Rejection : uint
{
    /// <summary>The query excludes its body.</summary>
    Excluded = Native.REJECTION_EXCLUDED,
    /// <summary>Its category fails the query's mask.</summary>
    Category = Native.REJECTION_CATEGORY,
    /// <summary>It was disabled at that time.</summary>
    Disabled = Native.REJECTION_DISABLED,
    /// <summary>Its body has despawned since, and the query is <see cref="QueryOptions.LiveOnly"/>.</summary>
    Despawned = Native.REJECTION_DESPAWNED,
    /// <summary>The predicate refused it.</summary>
    Predicate = Native.REJECTION_PREDICATE,
}

/// <summary>
/// A part that a shot crossed but could not hit: what the hit would have been, and why it does not count.
/// </summary>
public readonly record struct PassedOver(Hit Hit, Rejection Reason);

/// <summary>The part that a shot came nearest to.</summary>
public readonly record struct NearMiss
{
    /// <summary>The body.</summary>
    public ulong Id { get; }

    private double RawTimeOffset { get; }

    /// <summary>The part's number within the body.</summary>
    public uint Part { get; }

    /// <summary>By how much the shot missed it.</summary>
    public float Distance { get; }

    /// <summary>The part's nearest point.</summary>
    public Vec3 Point { get; }

    /// <summary>The shot's nearest point.</summary>
    public Vec3 RayPoint { get; }

    /// <summary>The part's pose at the rewound time.</summary>
    public Pose Pose { get; }

    private uint Flags { get; }

    /// <summary>
    /// The least change of time with which the shot touches this body, whatever is in the way. Negative is earlier. Null if
    /// it does so at no time in the window.
    /// </summary>
    public double? TimeOffset => (Flags & Native.NEAR_MISS_HAS_TIME_OFFSET) != 0 ? RawTimeOffset : null;
}
