using System.Reflection;

namespace Backcast.Tests;

/// <summary>Runs each public method of each <see cref="Scene"/> in a new one: Tests HEADER TRACE ANSWERS.</summary>
internal static class Program
{
    public static string Header { get; private set; } = "";

    /// <summary>A trace that `backcast demo` wrote.</summary>
    public static string Trace { get; private set; } = "";

    /// <summary>What `backcast replay` printed for it.</summary>
    public static string Answers { get; private set; } = "";

    private static int Main(string[] arguments)
    {
        (Header, Trace, Answers) = (arguments[0], arguments[1], arguments[2]);
        MethodInfo[] tests = [.. typeof(Scene).Assembly.GetTypes().Where(type => type.BaseType == typeof(Scene))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.Static | BindingFlags.DeclaredOnly))];
        int failures = 0;
        foreach (MethodInfo test in tests)
        {
            using var scene = (Scene)Activator.CreateInstance(test.DeclaringType!)!;
            try
            {
                test.Invoke(scene, null);
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"{test.Name} FAILED: {failure.InnerException}");
                failures++;
            }
        }
        Console.WriteLine($"{tests.Length - failures} of {tests.Length} tests passed");
        return tests.Length > 0 && failures == 0 ? 0 : 1;
    }
}
