using System.Runtime.InteropServices;
using Backcast.Interop;

namespace Backcast;

/// <summary>
/// Something that lives in the native library. Dispose of it when you are done, or the finalizer will, in any order.
/// Any number of threads may read one at a time, but a call that changes it needs it to itself.
/// </summary>
public abstract class Handle : SafeHandle
{
    private protected Handle(IntPtr pointer = default) : base(IntPtr.Zero, ownsHandle: true)
    {
        SetHandle(pointer);
        Calls.CheckAbiVersion();
    }

    /// <inheritdoc/>
    public sealed override bool IsInvalid => handle == IntPtr.Zero;

    /// <inheritdoc/>
    protected sealed override bool ReleaseHandle()
    {
        Destroy();
        return true;
    }

    private protected abstract void Destroy();
}
