#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>One of a species' <c>looks</c>, from the species table.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public unsafe struct Look
    {
        public const int MaxLevels = 8;

        private readonly uint size;
        public readonly int LevelCount;
        public readonly BoundingBox BoundsM;
        private fixed float screenSizes[MaxLevels];

        /// <summary>Takes its <c>bounds</c>, and the <c>screen_size</c> of each level.</summary>
        public Look(BoundingBox boundsM, ReadOnlySpan<float> screenSizes) : this()
        {
            (size, LevelCount, BoundsM) = ((uint)sizeof(Look), screenSizes.Length, boundsM);
            fixed (float* sizes = this.screenSizes)
            {
                screenSizes.CopyTo(new Span<float>(sizes, MaxLevels));
            }
        }

        /// <summary>For one instance, or a small group, rooted there.</summary>
        public readonly LevelChoice ChooseLevel(Viewpoint viewpoint, Vector3d positionM, double scale)
        {
            Look look = this;
            LevelChoice level = Abi.Sized<LevelChoice>();
            Abi.Check(Native.spx_look_choose_level(&look, &viewpoint, &positionM, scale, &level));
            return level;
        }
    }

    /// <summary>All of a camera that levels depend on, from <see cref="CameraDef.GetViewpoint"/>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Viewpoint
    {
        private readonly uint size, isOrthographic;
        public readonly Vector3d EyeM;

        /// <summary>The share of the screen's height that 1 m takes, at 1 m.</summary>
        public readonly double Magnification;
        private uint isForShadows;

        public readonly bool IsOrthographic => isOrthographic != 0;

        /// <summary>Picks coarser levels, and ends them sooner.</summary>
        public bool IsForShadows
        {
            readonly get => isForShadows != 0;
            set => isForShadows = value ? 1u : 0;
        }
    }

    /// <summary>
    /// A pixel whose dither threshold is below <see cref="Split"/> shows <see cref="Level"/>, one from
    /// there to <see cref="Shown"/> the next level, and any other nothing.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct LevelChoice
    {
        private readonly uint size;
        public readonly int Level;
        public readonly float Split, Shown;
    }

    /// <summary>One instance at one level, on the pixels whose threshold is in this range.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Draw
    {
        /// <summary>Of its record in the buffer.</summary>
        public readonly int Index;
        public readonly float From, To;
    }
}
