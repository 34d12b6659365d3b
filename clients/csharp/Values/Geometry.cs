#nullable enable
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>Space is in metres, right-handed, with Y up. For Unity, negate Z.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vector3d
    {
        public double X, Y, Z;

        public Vector3d(double x, double y, double z) => (X, Y, Z) = (x, y, z);
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct GroundVector
    {
        public double X, Z;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Quaterniond
    {
        public double X, Y, Z, W;

        public Quaterniond(double x, double y, double z, double w) => (X, Y, Z, W) = (x, y, z, w);
    }

    /// <summary>A rectangle of ground, in metres.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Area
    {
        public double MinX, MinZ, MaxX, MaxZ;

        public Area(double minX, double minZ, double maxX, double maxZ) =>
            (MinX, MinZ, MaxX, MaxZ) = (minX, minZ, maxX, maxZ);
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct BoundingBox
    {
        public float MinX, MinY, MinZ, MaxX, MaxY, MaxZ;
    }

    /// <summary>A ray, from one point to another.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Segment
    {
        public Vector3d From, To;

        public Segment(Vector3d from, Vector3d to) => (From, To) = (from, to);
    }
}
