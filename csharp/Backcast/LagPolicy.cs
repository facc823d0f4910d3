using Backcast.Interop;

namespace Backcast;

/// <summary>How far a server rewinds for a client.</summary>
/// <param name="InterpolationDelay">How far in the past clients draw the world.</param>
/// <param name="MaxRewind">The tracker's window must be this, plus as much as a rollback undoes.</param>
/// <param name="Tolerance">
/// How far a claim may lie from the server's own estimate. 0 stands for the default, which is the interpolation delay.
/// <see cref="double.Epsilon"/> ignores claims, and <see cref="double.PositiveInfinity"/> believes any up to MaxRewind old.
/// </param>
public readonly record struct LagPolicy(double InterpolationDelay, double MaxRewind, double Tolerance = 0)
{
    /// <summary>
    /// The time to rewind to for a client's claim, which may be anything: it is held to the policy, and is never an error.
    /// </summary>
    /// <exception cref="BackcastException">InvalidArgument.</exception>
    public double RewindTime(double now, double roundTrip, double claimed)
    {
        Calls.Check(Native.backcast_rewind_time(this, now, roundTrip, claimed, out double time));
        return time;
    }

    /// <summary>
    /// The same for a client that claims a blend. If the claim does not stand, both times are the accepted one.
    /// </summary>
    /// <exception cref="BackcastException">InvalidArgument.</exception>
    public Blend RewindBetween(double now, double roundTrip, Blend claimed)
    {
        Calls.Check(Native.backcast_rewind_between(this, now, roundTrip, claimed, out Blend blend));
        return blend;
    }
}

/// <summary>
/// Two snapshots' times, and how far from the first a client has blended them. See <see cref="Query.BlendTo"/>.
/// </summary>
public readonly record struct Blend(double From, double To, float Alpha);
