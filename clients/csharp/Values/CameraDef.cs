#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>A far bin repeats the largest plants of a square of 256 m.</summary>
    public enum BinSet { Plants = 0, Grass = 1, Far = 2 }

    [Flags]
    public enum BinSets { All = 0, Plants = 1 << BinSet.Plants, Grass = 1 << BinSet.Grass }

    public enum CameraKind
    {
        Perspective = 0,
        Orthographic = 1,

        /// <summary>A matrix, with depth from -1 (near) to 1.</summary>
        MatrixGL = 2,

        /// <summary>From 0 to 1, as in Vulkan and Metal too.</summary>
        MatrixD3D = 3,

        /// <summary>From 1 to 0.</summary>
        MatrixReversed = 4,
    }

    /// <summary>What to load. Zero means the default.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct CameraDef
    {
        private readonly uint size;
        public CameraKind Type;
        public Vector3d PositionM, TargetM;

        /// <summary>+Y by default.</summary>
        public Vector3d Up;

        /// <summary>A perspective camera needs it.</summary>
        public double FovYDeg;

        /// <summary>An orthographic camera needs it: the screen's full height.</summary>
        public double OrthoHeightM;

        /// <summary>16/9 by default.</summary>
        public double Aspect;
        public double NearM;

        /// <summary>1,000 by default. It may be infinite.</summary>
        public double FarM;
        private fixed double viewProjection[16];

        /// <summary>Taken in around the view, for shadow casters.</summary>
        public double MarginM;

        /// <summary>No limit by default.</summary>
        public double PlantsDistanceM;

        /// <summary>120 by default in perspective, and otherwise no limit.</summary>
        public double GrassDistanceM;

        /// <summary>2 picks levels as if all were twice as large on screen.</summary>
        public double Detail;
        public BinSets Sets;

        /// <summary>Of instances, which distant bins give up first. None by default.</summary>
        public uint Budget;
        private uint farBins;

        /// <summary>Gets distant ground as far bins: see <see cref="SceneEvent.FarX"/>.</summary>
        public bool FarBins { readonly get => farBins != 0; set => farBins = value ? 1u : 0; }

        /// <summary>For the matrix kinds: projection times view, column by column.</summary>
        public void SetViewProjection(ReadOnlySpan<float> matrix)
        {
            Abi.NeedRoom(matrix.Length, 16, nameof(matrix));
            for (int i = 0; i < 16; i++)
            {
                viewProjection[i] = matrix[i];
            }
        }

        /// <summary>Get it once a frame.</summary>
        public readonly Viewpoint GetViewpoint()
        {
            CameraDef camera = Abi.Sized(this);
            Viewpoint viewpoint = Abi.Sized<Viewpoint>();
            Abi.Check(Native.spx_camera_get_viewpoint(&camera, &viewpoint));
            return viewpoint;
        }
    }
}
