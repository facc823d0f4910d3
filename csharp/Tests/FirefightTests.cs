namespace Backcast.Tests;

internal sealed class FirefightTests : Scene
{
    public static void ALaggedFirefightHasRustsAnswersAndMakesNoGarbage()
    {
        using var firefight = new Firefight(Program.Trace);
        using var discarded = new Recorder(Stream.Null);
        Equal(GarbageOf(() => firefight.Play(discarded)), 0);

        string[][] expected = Firefight.Rows(Program.Answers);
        Equal(firefight.Answers.Length, expected.Length);
        Equal(expected.Select(row => row[1]).Distinct().Count(), 3);
        foreach ((Hit? answer, string[] row) in firefight.Answers.Zip(expected, (answer, row) => (answer, row)))
        {
            string ours = answer is not Hit hit ? "miss,,"
                : hit.Id == Firefight.Level ? "blocked,,"
                : $"hit,{hit.Id},{hit.Id * (ulong)firefight.Parts + hit.Part}";
            Equal($"{row[0]},{ours}", string.Join(",", row.Take(4)));
            if (answer is { Distance: var distance, Point: var (x, y, z) })
            {
                // The program prints four decimals.
                Array.ForEach<(float, int)>([(distance, 4), (x, 5), (y, 6), (z, 7)], pair => Near(pair.Item1, Firefight.Number(row[pair.Item2])));
            }
        }

        // A playback resolves each shot in Rust, so this compares every bit.
        using var file = new MemoryStream();
        using var recorder = new Recorder(file);
        firefight.Play(recorder);
        recorder.Finish();
        file.Position = 0;
        using var playback = new Playback(file);
        List<Hit?> replayed = [];
        while (playback.Advance() is Played played)
        {
            if (played.Kind == PlayedKind.Shot)
            {
                replayed.Add(played.Shot.Hit);
            }
        }
        True(replayed.SequenceEqual(firefight.Answers) && !playback.IsCutShort);
        Console.WriteLine($"{expected.Length} shots have Rust's answers, with no garbage");
    }
}
