// libspinifex from C#. It prints each plant that a camera sees in a bake, and the wind over it.
//
//     mcs Reader.cs && mono Reader.exe BAKE_FOLDER
//
// The structs are blittable, and nothing needs `unsafe`. Like any struct of the library's, each may
// stop after the last field that you use.
using System;
using System.Runtime.InteropServices;
using System.Text;

struct Vector
{
    public double X, Y, Z;
}

struct Camera
{
    public uint Size, Type;
    public Vector Position, Target, Up;
    public double FovYDeg, OrthoHeight, Aspect, Near, Far;
}

struct Event
{
    public const uint Load = 1, Plants = 0;

    public uint Size, Type, Slot;
    public int X, Z;
    public uint Set, Lod, Count, OverBudget, Request, Status, DataSize;
    public ulong Hash;
    public IntPtr Path, Data;
}

struct BakeDef
{
    public uint Size;
    public IntPtr Folder;
}

struct BakeInfo
{
    public uint Size, BinSize;
    public IntPtr ScenePath, WindPath;
}

static class Spx
{
    public const int MatrixFloats = 16, IdSize = 160;

    // Where only the runtime is installed, the file is libspinifex.so.1.
    const string Library = "spinifex";

    [DllImport(Library)]
    static extern IntPtr spx_get_error();

    [DllImport(Library)]
    public static extern int spx_bake_create(ref BakeDef def, out IntPtr bake);
    [DllImport(Library)]
    public static extern void spx_bake_destroy(IntPtr bake);
    [DllImport(Library)]
    public static extern int spx_bake_get_info(IntPtr bake, ref BakeInfo info);
    [DllImport(Library)]
    public static extern int spx_bake_cull(IntPtr bake, ref Camera camera, IntPtr view);
    [DllImport(Library)]
    public static extern int spx_bake_read(
        IntPtr bake, IntPtr path, out IntPtr data, out UIntPtr size);

    [DllImport(Library)]
    public static extern int spx_view_create(out IntPtr view);
    [DllImport(Library)]
    public static extern void spx_view_destroy(IntPtr view);
    [DllImport(Library)]
    public static extern int spx_view_poll(IntPtr view, ref Event step);

    [DllImport(Library)]
    public static extern int spx_buffer_create(
        IntPtr data, UIntPtr size, uint lod, out IntPtr buffer);
    [DllImport(Library)]
    public static extern void spx_buffer_destroy(IntPtr buffer);
    [DllImport(Library)]
    public static extern int spx_buffer_get_matrices(
        IntPtr buffer, uint first, uint count, ref Vector origin, [Out] float[] matrices);
    [DllImport(Library)]
    public static extern int spx_buffer_get_id(
        IntPtr buffer, uint index, [Out] byte[] id, UIntPtr capacity);

    [DllImport(Library)]
    public static extern int spx_wind_create(out IntPtr wind);
    [DllImport(Library)]
    public static extern void spx_wind_destroy(IntPtr wind);
    [DllImport(Library)]
    public static extern int spx_wind_parse(IntPtr wind, IntPtr json, UIntPtr size);
    [DllImport(Library)]
    public static extern int spx_wind_evaluate(
        IntPtr wind, ref Vector point, UIntPtr count, [Out] float[] air);

    public static void Check(int result)
    {
        if (result != 0) throw new ApplicationException(Marshal.PtrToStringUTF8(spx_get_error()));
    }

    public static uint SizeOf<T>() => (uint)Marshal.SizeOf(typeof(T));
}

static class Reader
{
    static IntPtr OpenBake(string folder)
    {
        var def = new BakeDef { Size = Spx.SizeOf<BakeDef>() };
        def.Folder = Marshal.StringToCoTaskMemUTF8(folder);
        int result = Spx.spx_bake_create(ref def, out IntPtr bake);
        Marshal.FreeCoTaskMem(def.Folder);
        Spx.Check(result);
        return bake;
    }

    static IntPtr ReadWind(IntPtr bake)
    {
        var info = new BakeInfo { Size = Spx.SizeOf<BakeInfo>() };
        Spx.Check(Spx.spx_bake_get_info(bake, ref info));
        Spx.Check(Spx.spx_bake_read(bake, info.WindPath, out IntPtr json, out UIntPtr size));
        Spx.Check(Spx.spx_wind_create(out IntPtr wind));
        Spx.Check(Spx.spx_wind_parse(wind, json, size));
        return wind;
    }

    static void PrintBin(IntPtr bake, Event load, IntPtr wind)
    {
        Spx.Check(Spx.spx_bake_read(bake, load.Path, out IntPtr data, out UIntPtr size));
        Spx.Check(Spx.spx_buffer_create(data, size, load.Lod, out IntPtr buffer));
        var origin = new Vector();
        var matrices = new float[load.Count * Spx.MatrixFloats];
        var id = new byte[Spx.IdSize];
        var air = new float[4];
        Spx.Check(Spx.spx_buffer_get_matrices(buffer, 0, load.Count, ref origin, matrices));
        for (uint i = 0; i < load.Count; i++)
        {
            uint at = i * Spx.MatrixFloats;
            double x = matrices[at + 3], y = matrices[at + 7], z = matrices[at + 11];
            var above = new Vector { X = x, Y = 2, Z = z };
            Spx.Check(Spx.spx_wind_evaluate(wind, ref above, (UIntPtr)1, air));
            Spx.Check(Spx.spx_buffer_get_id(buffer, i, id, (UIntPtr)id.Length));
            string name = Encoding.ASCII.GetString(id, 0, Array.IndexOf(id, (byte)0));
            string blowing = FormattableString.Invariant(
                $"wind [{air[0]:F4}, {air[1]:F4}, {air[2]:F4}]");
            Console.WriteLine(FormattableString.Invariant(
                $"{name} at [{x:F4}, {y:F4}, {z:F4}] ") + blowing);
        }
        Spx.spx_buffer_destroy(buffer);
    }

    static void Run(string folder)
    {
        IntPtr bake = OpenBake(folder), wind = ReadWind(bake);
        var camera = new Camera
        {
            Size = Spx.SizeOf<Camera>(),
            Position = new Vector { Y = 30, Z = 60 },
            FovYDeg = 50,
            Far = 300,
        };
        Spx.Check(Spx.spx_view_create(out IntPtr view));
        Spx.Check(Spx.spx_bake_cull(bake, ref camera, view));
        var step = new Event { Size = Spx.SizeOf<Event>() };
        while (Spx.spx_view_poll(view, ref step) != 0)
        {
            if (step.Type == Event.Load && step.Set == Event.Plants) PrintBin(bake, step, wind);
        }
        Spx.spx_view_destroy(view);
        Spx.spx_wind_destroy(wind);
        Spx.spx_bake_destroy(bake);
    }

    static int Main(string[] args)
    {
        if (args.Length != 1)
        {
            Console.Error.WriteLine("Usage: Reader.exe BAKE_FOLDER");
            return 2;
        }
        try
        {
            Run(args[0]);
            return 0;
        }
        catch (ApplicationException error)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }
}
