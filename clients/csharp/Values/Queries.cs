#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    [StructLayout(LayoutKind.Sequential)]
    public struct Instance
    {
        private readonly uint size;
        public readonly int Variant;
        public readonly Vector3d PositionM;
        public readonly double YawDeg, Scale;
        internal SpeciesName SpeciesKey;
        private readonly IntPtr id; // stale
        private readonly uint isSolid;

        /// <summary>"layer/species", a key of the species table.</summary>
        public readonly string Species => SpeciesKey.Text!;
        public readonly bool IsSolid => isSolid != 0;

        public readonly string GetId() => Abi.FormatId(Species, PositionM);
    }

    public enum ShapeType { Cylinder = 1, Capsule = 2, Sphere = 3, Box = 4, Hull = 5 }

    [StructLayout(LayoutKind.Sequential)]
    public struct Shape
    {
        private readonly uint size;
        public ShapeType Type;
        public Vector3d CenterM;

        /// <summary>All zeros is none.</summary>
        public Quaterniond Rotation;
        public double RadiusM;

        /// <summary>Of a cylinder or a capsule, along its own Y, from end to end.</summary>
        public double HeightM;

        /// <summary>Of a box, from side to side.</summary>
        public Vector3d SizeM;
    }

    public readonly struct PlantCollider
    {
        /// <summary>In the world, with the scale applied.</summary>
        public readonly Shape Shape;
        public readonly string Species;
        public readonly int Variant;
        public readonly Vector3d RootM;
        public readonly double Scale;

        /// <summary>A hull's x, y and z for each point, before the scale and the rotation.</summary>
        public readonly ReadOnlyMemory<float> Points;

        internal unsafe PlantCollider(in NativeCollider native, float[]? points)
        {
            Shape = *native.Shape;
            Species = native.Species.Text!;
            Variant = native.Variant;
            RootM = native.RootM;
            Scale = native.Scale;
            Points = points;
        }

        public string GetId() => Abi.FormatId(Species, RootM);
    }

    [Flags]
    public enum RayTargets { None = 0, Colliders = 1, Terrain = 2, Foliage = 4, All = 7 }

    [StructLayout(LayoutKind.Sequential)]
    public struct Hit
    {
        private readonly uint size;

        /// <summary>Colliders or the terrain; or none, and it is at the ray's end.</summary>
        public readonly RayTargets Met;
        public readonly Vector3d PositionM, Normal;
        public readonly double DistanceM;

        /// <summary>From 0 to 1, through the foliage before that.</summary>
        public readonly double Visibility;

        /// <summary>Of the instance that it hit.</summary>
        public readonly Vector3d RootM;
        internal SpeciesName SpeciesKey;

        /// <summary>Null unless it hit an instance.</summary>
        public readonly string? Species => SpeciesKey.Text;

        public readonly string? GetId() => Species == null ? null : Abi.FormatId(Species, RootM);
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct Person
    {
        public Vector3d FeetM;
        public double HeightM;

        public Person(Vector3d feetM, double heightM) => (FeetM, HeightM) = (feetM, heightM);

        public static Person OnGround(double xM, double zM, double heightM) =>
            new(new Vector3d(xM, double.NaN, zM), heightM);
    }

    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Cover
    {
        private readonly uint size;

        /// <summary>From 0 to 1, from the sides.</summary>
        public readonly double Hidden;

        /// <summary>From 0 to 1, from above.</summary>
        public readonly double Canopy;
        public readonly double GrassHeightM;

        /// <summary>Of the feet.</summary>
        public readonly double YM;
    }
}
