using System.Runtime.InteropServices;

namespace Backcast.Interop;

/// <summary>
/// Keeps shapes alive while native code reads their pointers from an array, which the marshaller does not look into.
/// </summary>
internal sealed class Borrowed : IDisposable
{
    private readonly List<Shape> shapes = [];

    public IntPtr Add(Shape shape, string name)
    {
        bool isAdded = false;
        Calls.NotNull(shape, name).DangerousAddRef(ref isAdded);
        shapes.Add(shape);
        return shape.DangerousGetHandle();
    }

    public void Dispose() => shapes.ForEach(shape => shape.DangerousRelease());
}

[StructLayout(LayoutKind.Sequential)]
internal readonly struct NativePart(Part part, IntPtr shape)
{
    private readonly ulong category = part.Category;
    private readonly Pose offset = part.Offset;
    private readonly uint flags = part.Enabled ? 0 : Native.PART_DISABLED;
    private readonly IntPtr shape = shape;
}
