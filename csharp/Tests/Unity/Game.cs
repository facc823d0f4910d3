// Plays the manual's Unity recipe, and makes native code call back, with no just-in-time compiler.
using System;
using System.IO;
using Backcast;
using UnityEngine;

internal static class Game
{
    private const ulong Floor = 1, Target = 7;

    private static void Main()
    {
        TheRecipeHitsInUnitysAxes();
        CallbacksNeedNoCompiler();
        Console.WriteLine("The Unity recipe and the callbacks work when compiled ahead of time");
    }

    private static void TheRecipeHitsInUnitysAxes()
    {
        // In Unity this turns forward, +Z, to the right, +X.
        Quaternion toTheRight = Quaternion.AngleAxis(90, new Vector3(0, 1, 0));
        var root = new Transform { rotation = toTheRight };
        var bone = new Transform { rotation = toTheRight, lossyScale = new Vector3(2, 2, 2) };
        // An arm that reaches 2 m forward from its bone.
        var arm = new CapsuleCollider { transform = bone, center = new Vector3(0, 0, 0.5f), radius = 0.1f, height = 1, direction = 2 };
        var floor = new Mesh { vertices = new[] { Vector3.zero, new Vector3(0, 0, 1), new Vector3(1, 0, 0) }, triangles = new[] { 0, 1, 2 } };
        using (var game = new LagCompensation())
        {
            var place = new Transform { position = new Vector3(-5, 0, 50), rotation = toTheRight, lossyScale = new Vector3(100, 1, 100) };
            game.AddLevel(Floor, new MeshCollider { sharedMesh = floor, transform = place });
            game.AddPlayer(Target, root, new[] { arm });
            for (int tick = 0; tick <= 10; tick++)
            {
                root.position = new Vector3(0, 0, tick);
                bone.position = new Vector3(0, 1, tick);
                game.Record(tick * 0.02);
            }
            game.RemovePlayer(Target, 0.2);

            Expect(game.Shoot(3, 0.1, Aim(9, 1, 5, new Vector3(-1, 0, 0)), 20), Target, 7);
            Expect(game.Shoot(3, 0.1, Aim(1, 3, 5, new Vector3(0, -1, 0)), 20), Target, 1.8f);
            Expect(game.Shoot(3, 0.1, Aim(-1, 3, 5, new Vector3(0, -1, 0)), 20), Floor, 3);
            Expect(game.Shoot(3, 0.16, Aim(1, 3, 5, new Vector3(0, -1, 0)), 20), Floor, 3);
        }
    }

    private static void CallbacksNeedNoCompiler()
    {
        using (var tracker = new Tracker(1, 60))
        using (var query = new Query())
        using (var file = new MemoryStream())
        using (var recorder = new Recorder(file))
        {
            for (ulong id = 1; id <= 2; id++)
            {
                tracker.TrackStatic(id, new Body(Shape.Sphere(1)), new Backcast.Pose(new Vec3(0, 0, 10 * id)));
            }
            tracker.Advance(0);
            var ray = new Backcast.Ray(new Vec3(), new Vec3(0, 0, 100));
            Expect(tracker.CastRay(query.Begin(0).Matching((id, part) => id == 2), ray), 2, 19);

            recorder.AddShot(tracker, query.Begin(0), ray);
            recorder.Finish();
            using (var playback = new Playback(new MemoryStream(file.ToArray())))
            {
                while (playback.Advance().Value.Kind != PlayedKind.Shot)
                {
                }
                Expect(playback.Explain().Hit, 1, 9);
            }
        }
    }

    private static UnityEngine.Ray Aim(float x, float y, float z, Vector3 direction) =>
        new UnityEngine.Ray { origin = new Vector3(x, y, z), direction = direction };

    private static void Expect(Hit? hit, ulong id, float distance)
    {
        if (hit == null || hit.Value.Id != id || Math.Abs(hit.Value.Distance - distance) > 1e-4)
        {
            throw new InvalidOperationException($"expected {id} at {distance}, but got {hit}");
        }
    }
}
