#nullable enable
using System;
using System.Runtime.InteropServices;

// The structs of spinifex.h that only the binding sees.
namespace Spinifex
{
    [StructLayout(LayoutKind.Sequential)]
    internal struct TrampleDef
    {
        internal uint Size;
        internal double CellM, RecoveryS;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct BakeDef
    {
        internal uint Size;
        internal byte* Folder;
        internal IntPtr Read, User;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct BakeInfo
    {
        internal uint Size, BinSizeM;
        internal byte* ScenePath, WindPath;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct WorldDef
    {
        internal uint Size, Threads;
        internal byte* Path, Data;
        internal nuint DataSize, CacheBytes;
        internal IntPtr RunTask, User;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct ClientDef
    {
        internal uint Size, TimeoutMs;
        internal byte* Url, Scene, Room, Token;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct NativeCollider
    {
        internal uint Size;
        internal int Variant;
        internal Shape* Shape;
        internal SpeciesName Species;
        internal Vector3d RootM;
        internal double Scale;
        internal float* Points;
        internal int PointCount;
    }
}
