namespace Backcast.Tests;

internal static class Expectations
{
    public static void Equal<T>(T actual, T expected) =>
        True(EqualityComparer<T>.Default.Equals(actual, expected), $"{actual} is not {expected}");

    public static void Near(double? actual, double expected) => True(Math.Abs(actual!.Value - expected) < 1e-4, $"{actual} is not {expected}");

    public static void True(bool condition, string failure = "not true")
    {
        if (!condition)
        {
            throw new InvalidOperationException(failure);
        }
    }

    public static T Throws<T>(Action action, string words = "") where T : Exception
    {
        try
        {
            action();
        }
        catch (T exception) when (exception.Message.Contains(words))
        {
            return exception;
        }
        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }

    public static void Fails(Action action, Status status, string words) => Equal(Throws<BackcastException>(action, words).Status, status);

    /// <summary>The managed bytes that the action allocates when it runs for the second time.</summary>
    public static long GarbageOf(Action action)
    {
        action();
        long before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}
