using System;
using System.Collections.Generic;
using System.Threading;
using Spinifex;

/// <summary>All that a game does each frame, while its camera moves and bins stream.</summary>
internal sealed class Frames : IDisposable
{
    private readonly World world;
    private readonly Wind wind = new();
    private readonly Trample trample = new();
    private readonly ServerClock clock = new();
    private readonly InstanceBuffer buffer = new();
    private readonly Look look = new(new BoundingBox { MaxY = 6 }, new[] { 1, 0.1f });
    private readonly float[] floats = new float[1 << 20];
    private readonly Draw[] draws = new Draw[1 << 16];
    private readonly Hit[] hits = new Hit[Play.Rays.Length];
    private readonly List<PlantCollider> colliders = new(1000);
    private readonly List<Instance> instances = new(1000);
    private int drawCount;

    private Frames(string path) => world = new World(path);

    public void Dispose()
    {
        foreach (Handle handle in new Handle[] { world, wind, trample, clock, buffer })
        {
            handle.Dispose();
        }
    }

    /// <summary>The first walk meets every species, and the second must make no garbage.</summary>
    internal static void CountGarbage(string path)
    {
        using var frames = new Frames(path);
        frames.Walk();
        frames.drawCount = 0;
        long before = GC.GetAllocatedBytesForCurrentThread();
        frames.Walk();
        long bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        Probe.Say("garbage", bytes, frames.drawCount, frames.colliders.Count, frames.floats[0]);
    }

    private void Walk()
    {
        for (int x = -90; x <= 90; x += 30)
        {
            CameraDef camera = Play.Camera;
            (camera.PositionM.X, camera.TargetM.X) = (x, x);
            world.SetCamera(camera);
            while (!Step(camera))
            {
                Thread.Sleep(1);
            }
        }
    }

    private bool Step(in CameraDef camera)
    {
        clock.AddSample(1, 2, 1.1);
        wind.SetTime(clock.Read(2));
        wind.GetUniforms(0, 0, floats);
        wind.Evaluate(camera.PositionM);
        trample.SetPusher(0, new Pusher { CentreM = camera.TargetM });
        trample.Update(0, 0, 0.016);
        world.CastRays(Play.Rays, hits);
        world.GetCover(Person.OnGround(1, 2, 2));
        world.GetOverlaps(Play.Ball, colliders);
        world.GetColliders(0, 0, colliders);
        world.GetInstances(new Area(0, 0, 4, 4), BinSets.Plants, instances);
        bool isReady = false;
        while (world.Poll(out SceneEvent happened))
        {
            isReady = happened.Type == SceneEventType.ViewReady;
            if (happened.Type == SceneEventType.Load)
            {
                buffer.Load(happened.Data, happened.Lod);
                DrawBin(camera.GetViewpoint());
            }
        }
        trample.GetUniforms(0, 0, floats);
        return isReady;
    }

    private void DrawBin(Viewpoint viewpoint)
    {
        Span<int> starts = stackalloc int[Look.MaxLevels + 1];
        for (int i = 0; i < buffer.Info.BatchCount; i++)
        {
            Batch batch = buffer.GetBatch(i);
            buffer.GetMatrices(batch.First, batch.Count, default, floats);
            buffer.SortByLevel(i, look, viewpoint, draws, starts);
            drawCount += batch.Species == "vegetation/tree" ? starts[look.LevelCount] : 0;
        }
    }
}
