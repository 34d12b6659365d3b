using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;
using Spinifex;
using static Probe;

/// <summary>Each part of the binding, once. The test has the same camera and queries.</summary>
internal static class Play
{
    internal static readonly CameraDef Camera = new() { PositionM = new(0, 20, 40), FovYDeg = 50 };
    internal static readonly Shape Ball = new() { Type = ShapeType.Sphere, RadiusM = 20 };
    internal static readonly Segment[] Rays = Enumerable.Range(-20, 40)
        .Select(z => new Segment(new(-30, 0.5, z), new(30, -0.25, z))).ToArray();

    internal static void Pack(string path)
    {
        using var world = new World(File.ReadAllBytes(path), threads: 2);
        using var wind = new Wind();
        Say("info", Library.Version, world.Info.BinSizeM, world.Info.RectM);
        ShowView("world", world, wind);
        wind.SetTime(5);
        Air air = wind.Evaluate(new Vector3d(3, 2, 1));
        Say("air", air.X, air.Y, air.Z, new[] { wind.Info.MeanMps.X, wind.Info.MeanMps.Z });
        Steer(wind, world.Info.RectM);
        float[] heights = { 1, 1, 1, 1, 1, 1, 1 };
        byte[] colors = new byte[3 * 4 * 4];
        world.GetHeights(world.Info.RectM, 3, 2, heights);
        world.GetGroundColors(0, 0, 8, 4, colors);
        Say("ground", heights, colors.Min(), world.ListClearings(world.Info.RectM));
        Say("model", world.Read("species/vegetation/tree/0.glb"));
        Say("explain", world.Explain(4, 5));
        Fell(world, Query(world));
        Say("dirty", world.Paint("{\"layer\": \"vegetation\", \"mode\": \"erase\", \"fill\": {}}"));
        var left = new List<Instance>();
        world.GetInstances(world.Info.RectM, BinSets.Plants, left);
        Say("left", left.Count);
    }

    internal static void Live(string url, string scene)
    {
        using var client = new Client(url, scene);
        using var wind = new Wind();
        ShowView("client", client, wind);
        uint request = client.Request("GET", "objects/absent");
        while (true)
        {
            if (!client.Poll(out SceneEvent happened))
            {
                Thread.Sleep(5);
            }
            else if (happened.Type == SceneEventType.Reply)
            {
                Say("reply", happened.Request == request, happened.Status, happened.GetText());
                Say("time", client.ServerTimeS);
                return;
            }
        }
    }

    internal static void Mistakes(string path)
    {
        var world = new World(path);
        using var buffer = new InstanceBuffer();
        SayFailure("mistake", () => new World("nö such.spx").Dispose());
        SayFailure("mistake", () => world.Paint("{\"layer\": \"gräss\"}"));
        SayFailure("mistake", () => world.CastRays(Rays, new Hit[1]));
        world.GetBin(0, 0, BinSet.Plants, 0, buffer);
        SayFailure("mistake", () => buffer.Load(new byte[99], 0));
        SayFailure("mistake", () => buffer.GetMatrices(0, 2, default, new float[31]));
        Hit[] hits = new Hit[Rays.Length];
        world.CastRays(Rays, hits);
        world.Dispose();
        SayFailure("mistake", () => world.Explain(0, 0));
        Say("kept", buffer.Info.Count > 0, hits.Select(hit => hit.GetId()));
    }

    /// <summary>Prints each bin as it comes, until the view is whole and the wind has come.</summary>
    internal static void ShowView(string topic, ISceneSource source, Wind wind)
    {
        using var buffer = new InstanceBuffer();
        source.SetCamera(Camera);
        for (bool isReady = false, hasWind = false; !isReady || !hasWind;)
        {
            if (!source.Poll(out SceneEvent happened))
            {
                Thread.Sleep(5);
            }
            else if (happened.Type == SceneEventType.Load)
            {
                buffer.Load(happened.Data, happened.Lod);
                Say(topic, happened.X, happened.Z, happened.Set, buffer.Records.ToArray());
            }
            else if (happened.Type == SceneEventType.Wind)
            {
                wind.Parse(happened.Data);
                hasWind = true;
            }
            isReady |= happened.Type == SceneEventType.ViewReady;
        }
    }

    private static void Steer(Wind host, Area level)
    {
        using var player = new Wind();
        host.SetServerTime(5);
        host.Patch("{\"speed\": 9}");
        string id = host.StartEvent("{\"type\": \"dust_storm\", \"duration\": 600}", level);
        player.Parse(host.Save());
        host.StopEvent(id);
        host.SetServerTime(200);
        player.SetServerTime(200);
        Say("storm", player.GetEvent(0).Type, host.Info.EventCount, player.Info.MeanMps.X);
    }

    /// <summary>Gives a ray that hits a plant.</summary>
    private static Segment Query(World world)
    {
        var hits = new Hit[Rays.Length];
        world.CastRays(Rays, hits);
        Say("hits", hits.Select(hit => new object?[] { hit.GetId(), hit.DistanceM, hit.Visibility }));
        Cover cover = world.GetCover(Person.OnGround(4, 5, 1.5));
        Say("cover", cover.Hidden, cover.Canopy, cover.GrassHeightM);
        var found = new List<PlantCollider>();
        world.GetOverlaps(Ball, found);
        Say("overlaps", found.Select(one => one.GetId()));
        Say("shapes", found.Select(one => $"{one.Species} {one.Shape.Type} {one.Points.Length / 3}"));
        var instances = new List<Instance>();
        world.GetInstances(new Area(0, 0, 16, 16), BinSets.Plants, instances);
        Say("instances", instances.Select(one => new object[] { one.GetId(), one.IsSolid }));
        return Rays[Array.FindIndex(hits, hit => hit.Species != null)];
    }

    private static void Fell(World world, Segment ray)
    {
        using MatchState host = new(), player = new(), late = new();
        string? id = world.CastRay(ray.From, ray.To).GetId();
        byte[] first = host.Patch($"{{\"instances\": {{\"{id}\": \"removed\"}}}}");
        byte[] second = host.Patch("{\"instances\": {\"vegetation~tree~1~1\": \"removed\"}}");
        Say("received", player.Receive(first), late.Receive(second), late.Receive(host.Save()));
        Say("revisions", player.Info.Revision, late.Info.Revision);
        world.SetState(late);
        Say("felled", world.CastRay(ray.From, ray.To).GetId() != id, world.ListMissing());
        world.SetState(null);
        Say("restored", world.CastRay(ray.From, ray.To).GetId() == id);
    }
}
