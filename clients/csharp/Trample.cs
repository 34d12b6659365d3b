#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>Pushers that part grass and shrubs, and their trail. See proto/trample.md.</summary>
    public sealed unsafe class Trample : Handle
    {
        public const int Slots = 16;

        /// <summary>The whole of the reference shaders' array <c>spxPushers</c>.</summary>
        public const int UniformFloats = 72;
        public const int TextureSide = 256;

        /// <param name="cellM">Of the trail map, from 0.05 to 4.</param>
        /// <param name="recoveryS">How long flattened plants take to stand again.</param>
        public Trample(double cellM = 0.25, double recoveryS = 12)
        {
            TrampleDef def = Abi.Sized(new TrampleDef { CellM = cellM, RecoveryS = recoveryS });
            Abi.Check(Native.spx_trample_create(&def, out handle));
        }

        /// <summary>The shaders' <c>spxTrail</c>, as 8-bit RG, to upload after an update.</summary>
        public ReadOnlySpan<byte> Texture =>
            new(Native.spx_trample_get_texture(this), 2 * TextureSide * TextureSide);

        /// <summary>Null empties the slot. Keep each pusher to its own, where its trail runs on.</summary>
        public void SetPusher(int slot, Pusher? pusher)
        {
            Pusher sized = Abi.Sized(pusher.GetValueOrDefault());
            Abi.Check(Native.spx_trample_set_pusher(this, (uint)slot, pusher.HasValue ? &sized : null));
        }

        /// <summary>Each frame: centres the map, lets plants recover, and lays the trails.</summary>
        public void Update(double centreXM, double centreZM, double elapsedS) =>
            Abi.Check(Native.spx_trample_update(this, centreXM, centreZM, elapsedS));

        /// <summary>For the same origin as the wind's uniforms.</summary>
        public void GetUniforms(double originXM, double originZM, Span<float> uniforms)
        {
            Abi.NeedRoom(uniforms.Length, UniformFloats, nameof(uniforms));
            fixed (float* floats = uniforms)
            {
                Abi.Check(Native.spx_trample_get_uniforms(this, originXM, originZM, floats));
            }
        }

        private protected override void Destroy(IntPtr native) => Native.spx_trample_destroy(native);
    }

    /// <summary>A ball, such as a player's legs or a wheel.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Pusher
    {
        private readonly uint size;
        private uint isAirborne;
        public Vector3d CentreM;

        /// <summary>Up to 16; 0.5 by default.</summary>
        public double RadiusM;

        /// <summary>It then parts what it touches, but leaves no trail.</summary>
        public bool IsAirborne { readonly get => isAirborne != 0; set => isAirborne = value ? 1u : 0; }
    }
}
