using Backcast.Interop;

namespace Backcast;

/// <summary>
/// A call was refused, and has changed nothing. The message names the cause. Each call lists the values of
/// <see cref="Status"/> that it can give, besides InCallback and Internal.
/// </summary>
public sealed class BackcastException : Exception
{
    internal BackcastException(Status status, string message) : base(message) => Status = status;

    /// <summary>The kind of error.</summary>
    public Status Status { get; }
}

/// <summary>
/// How a call, or one shot of a batch, ended. Every negative value is an error, also one that is not listed.
/// </summary>
public enum Status
{
    /// <summary>Done. A shot has hit, or a line of sight is blocked.</summary>
    Ok = Native.STATUS_OK,
    /// <summary>A shot has missed, or a line of sight is free.</summary>
    NotFound = Native.STATUS_NOT_FOUND,
    /// <summary>A native list did not fit. This package then tries again, so you never get it.</summary>
    Truncated = Native.STATUS_TRUNCATED,
    /// <summary>A native pointer is null.</summary>
    NullPointer = Native.STATUS_NULL_POINTER,
    /// <summary>A number, rotation, shape or count is not allowed.</summary>
    InvalidArgument = Native.STATUS_INVALID_ARGUMENT,
    /// <summary>No body is tracked under the id.</summary>
    UnknownId = Native.STATUS_UNKNOWN_ID,
    /// <summary>The id is already tracked, or stands twice in a frame.</summary>
    DuplicateId = Native.STATUS_DUPLICATE_ID,
    /// <summary>The body is static, so it has no history to change.</summary>
    StaticBody = Native.STATUS_STATIC_BODY,
    /// <summary>The body was retired.</summary>
    Retired = Native.STATUS_RETIRED,
    /// <summary>The body already has a later time.</summary>
    TimeWentBackwards = Native.STATUS_TIME_WENT_BACKWARDS,
    /// <summary>The body already holds 65,536 samples within the window.</summary>
    TooManySamples = Native.STATUS_TOO_MANY_SAMPLES,
    /// <summary>The tracker has been given no time yet.</summary>
    NoTimeYet = Native.STATUS_NO_TIME_YET,
    /// <summary>The time lies before the window.</summary>
    TooOld = Native.STATUS_TOO_OLD,
    /// <summary>The time lies after the tracker's clock.</summary>
    TooNew = Native.STATUS_TOO_NEW,
    /// <summary>A file could not be read or written.</summary>
    Io = Native.STATUS_IO,
    /// <summary>A predicate or a stream tried to change what has called it.</summary>
    InCallback = Native.STATUS_IN_CALLBACK,
    /// <summary>A fault in backcast. Dispose of whatever the call was to change.</summary>
    Internal = Native.STATUS_INTERNAL,
    /// <summary>The bytes are cut short, damaged or of another kind.</summary>
    InvalidFile = Native.STATUS_INVALID_FILE,
    /// <summary>A later release wrote the file.</summary>
    UnsupportedVersion = Native.STATUS_UNSUPPORTED_VERSION,
}
