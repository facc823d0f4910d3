using Backcast.Interop;
using static Backcast.Interop.Calls;

namespace Backcast;

/// <summary>One hitbox of a <see cref="Body"/>. Its pose in the world is root * local * offset.</summary>
public sealed record Part(Shape Shape)
{
    /// <summary>
    /// Where the shape sits on its bone, or on the root if no local poses are recorded. At first it is the identity.
    /// </summary>
    public Pose Offset { get; set; } = Pose.Identity;

    /// <summary>The bits that a <see cref="Mask"/> tests. At first they are 1.</summary>
    public ulong Category { get; set; } = 1;

    /// <summary>Whether queries can find the part. A disabled part keeps its number.</summary>
    public bool Enabled { get; set; } = true;

    /// <summary>A capsule from one point of its bone's frame to another, such as from joint to joint.</summary>
    /// <exception cref="BackcastException">InvalidArgument.</exception>
    public static Part CapsuleBetween(Vec3 a, Vec3 b, float radius) =>
        new(Shape.Of(Native.backcast_shape_capsule_between(a, b, radius, out Pose offset, out IntPtr made), made)) { Offset = offset };
}

/// <summary>
/// The hitboxes of one tracked thing. It never changes, and a tracker keeps its own share. Give many ids the same one.
/// </summary>
public sealed class Body : Handle
{
    /// <summary>A body of one part, with category 1 and no offset.</summary>
    public Body(Shape shape) => Check(Native.backcast_body_from_shape(shape, out handle));

    /// <summary>
    /// A body of parts as they are now, which are numbered from 0. A tracker takes bodies of 1 to 4,096.
    /// </summary>
    /// <exception cref="BackcastException">InvalidArgument.</exception>
    public Body(params Part[] parts)
    {
        using var borrowed = new Borrowed();
        uint count = Length(parts, nameof(parts));
        NativePart[] native = Array.ConvertAll(parts, part =>
            new NativePart(part, borrowed.Add(NotNull(part, nameof(parts)).Shape, nameof(parts))));
        Check(Native.backcast_body_create(native, count, out handle));
    }

    private protected override void Destroy() => Native.backcast_body_destroy(handle);
}
