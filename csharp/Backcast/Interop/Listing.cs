namespace Backcast.Interop;

/// <summary>
/// Gathers a native list in an array that each thread keeps, so that it makes no garbage once that is long enough.
/// Repeat the native call while <see cref="MustRetry"/> says so.
/// </summary>
internal struct Listing<T> where T : struct
{
    private const int FirstLength = 64;

    // A longer array, such as for the lines of a whole level, is not worth keeping for the life of a thread.
    private const int LongestKept = 1 << 16;

    [ThreadStatic]
    private static T[]? spare;

    public T[] Room;
    public uint Count;

    public Listing()
    {
        // A predicate may start another query, which must not get the same array.
        (Room, spare) = (spare ?? new T[FirstLength], null);
    }

    public readonly uint Capacity => (uint)Room.Length;

    public bool MustRetry(Status status)
    {
        Calls.Check(status);
        if (status == Status.Truncated)
        {
            Room = new T[checked((int)(Count + Count / 2))];
        }
        return status == Status.Truncated;
    }

    /// <summary>Replaces the contents of the caller's list.</summary>
    public readonly void MoveTo(List<T> results, string name)
    {
        Calls.NotNull(results, name).Clear();
        for (int index = 0; index < Count; index++)
        {
            results.Add(Room[index]);
        }
        spare = Room.Length <= LongestKept ? Room : null;
    }

    public readonly T[] ToArray()
    {
        var results = new List<T>((int)Count);
        MoveTo(results, nameof(results));
        return [.. results];
    }
}

internal static class Listing
{
    /// <summary>The text that a native call has listed, or null if it found none.</summary>
    public static string? ToText(this Listing<byte> text) =>
        text.Count == 0 ? null : System.Text.Encoding.UTF8.GetString(text.ToArray(), 0, (int)text.Count - 1);
}
