using Backcast.Interop;

namespace Backcast;

/// <summary>A test on 64 category bits. The default matches nothing.</summary>
public readonly record struct Mask
{
    private Mask(ulong bits, bool needsAll) => (Bits, NeedsAll) = (bits, needsAll);

    /// <summary>The bits that are tested.</summary>
    public ulong Bits { get; }

    /// <summary>Whether a category needs all of the bits, and not just one.</summary>
    public bool NeedsAll { get; }

    internal uint Flags => NeedsAll ? Native.MASK_ALL : 0;

    /// <summary>Matches a category that has at least one of these bits.</summary>
    public static Mask Any(ulong bits) => new(bits, false);

    /// <summary>Matches a category that has all of these bits. With 0 it matches everything.</summary>
    public static Mask All(ulong bits) => new(bits, true);
}
