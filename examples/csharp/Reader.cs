// Spinifex from C#. It prints each plant that a camera sees in a bake, and the wind over it.
//
//     dotnet run --project examples/csharp BAKE_FOLDER
using System;
using Spinifex;

internal static class Reader
{
    private static int Main(string[] args)
    {
        if (args.Length != 1)
        {
            Console.Error.WriteLine("Usage: Reader BAKE_FOLDER");
            return 2;
        }
        try
        {
            PrintBake(args[0]);
            return 0;
        }
        catch (SpinifexException error)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }

    private static void PrintBake(string folder)
    {
        using var bake = new Bake(folder);
        using var wind = new Wind();
        using var view = new View();
        using var buffer = new InstanceBuffer();
        wind.Parse(bake.Read(bake.WindPath));
        bake.Cull(new CameraDef { PositionM = new(0, 30, 60), FovYDeg = 50, FarM = 300 }, view);
        while (view.Poll(out SceneEvent step))
        {
            if (step.Type == SceneEventType.Load && step.Set == BinSet.Plants)
            {
                buffer.Load(bake.Read(step), step.Lod);
                PrintBin(buffer, wind);
            }
        }
    }

    private static void PrintBin(InstanceBuffer buffer, Wind wind)
    {
        Span<float> matrix = stackalloc float[InstanceBuffer.MatrixFloats];
        for (int i = 0; i < buffer.Info.Count; i++)
        {
            buffer.GetMatrices(i, 1, originM: default, matrix);
            float x = matrix[3], y = matrix[7], z = matrix[11];
            Air air = wind.Evaluate(new Vector3d(x, 2, z));
            string place = FormattableString.Invariant($"[{x:F4}, {y:F4}, {z:F4}]");
            string blowing = FormattableString.Invariant($"[{air.X:F4}, {air.Y:F4}, {air.Z:F4}]");
            Console.WriteLine($"{buffer.GetId(i)} at {place} wind {blowing}");
        }
    }
}
