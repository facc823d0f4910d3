using Backcast.Interop;

namespace Backcast;

/// <summary>
/// A part that a query found. What a query does not work out is 0. Ties go to the lower id, then the lower part.
/// </summary>
public readonly record struct Hit
{
    /// <summary>The body.</summary>
    public ulong Id { get; }

    /// <summary>The part's number within the body.</summary>
    public uint Part { get; }

    /// <summary>The child of a compound or the triangle of a mesh or a heightfield.</summary>
    public uint Child { get; }

    /// <summary>How much of the translation lies before the hit, from 0 to 1.</summary>
    public float Fraction { get; }

    /// <summary>The same as a length.</summary>
    public float Distance { get; }

    /// <summary>The point that is touched, on the part.</summary>
    public Vec3 Point { get; }

    private Vec3 RawNormal { get; }

    /// <summary>The part's pose at the rewound time.</summary>
    public Pose Pose { get; }

    private uint Flags { get; }

    /// <summary>Whether the life that was found has ended since.</summary>
    public bool Despawned => (Flags & Native.HIT_DESPAWNED) != 0;

    /// <summary>The part's outward unit normal at the point. Null for a cast that starts inside, and for overlaps and distances.</summary>
    public Vec3? Normal => (Flags & Native.HIT_HAS_NORMAL) != 0 ? RawNormal : null;

    /// <summary>For a crossing: whether the ray goes in, or meets the front of a mesh or a heightfield.</summary>
    public bool Entering => (Flags & Native.HIT_ENTERING) != 0;
}

/// <summary>A stretch of a ray that lies inside something.</summary>
/// <param name="Hit">Where it starts, and in what. The normal faces the ray, and is null where the ray starts inside.</param>
/// <param name="Length">How far the ray runs inside.</param>
public readonly record struct Span(Hit Hit, float Length);
