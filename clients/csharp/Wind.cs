#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>A wind document, and the moment at which it stands. It starts dead calm.</summary>
    public sealed unsafe class Wind : Handle
    {
        /// <summary>The whole of the reference shaders' array <c>spxWind</c>.</summary>
        public const int UniformFloats = 780;
        public const int TextureSide = 256;

        public Wind() => Abi.Check(Native.spx_wind_create(out handle));

        public WindInfo Info
        {
            get
            {
                WindInfo info = Abi.Sized<WindInfo>();
                Abi.Check(Native.spx_wind_get_info(this, &info));
                return info;
            }
        }

        /// <summary>The shaders' <c>spxGusts</c>, as 8-bit RGB that is not sRGB.</summary>
        public ReadOnlySpan<byte> Texture =>
            new(Native.spx_wind_get_texture(this), 3 * TextureSide * TextureSide);

        /// <summary>Takes a new document, in UTF-8.</summary>
        public void Parse(ReadOnlySpan<byte> json)
        {
            fixed (byte* bytes = json)
            {
                Abi.Check(Native.spx_wind_parse(this, bytes, (nuint)json.Length));
            }
        }

        /// <summary>Each frame, to keep in step with a server, through its pauses and slow motion.</summary>
        public void SetServerTime(double timeS) =>
            Abi.Check(Native.spx_wind_set_server_time(this, timeS));

        /// <summary>Each frame, for a game that keeps its own time.</summary>
        public void SetTime(double timeS) => Abi.Check(Native.spx_wind_set_time(this, timeS));

        /// <summary>A point's Y is its height above the ground.</summary>
        public Air Evaluate(Vector3d pointM)
        {
            Air air;
            Abi.Check(Native.spx_wind_evaluate(this, &pointM, 1, &air));
            return air;
        }

        public void Evaluate(ReadOnlySpan<Vector3d> pointsM, Span<Air> air)
        {
            Abi.NeedRoom(air.Length, pointsM.Length, nameof(air));
            fixed (Vector3d* points = pointsM)
            fixed (Air* answers = air)
            {
                Abi.Check(Native.spx_wind_evaluate(this, points, (nuint)pointsM.Length, answers));
            }
        }

        /// <summary>For shaders whose positions count from this origin, near the camera.</summary>
        public void GetUniforms(double originXM, double originZM, Span<float> uniforms)
        {
            Abi.NeedRoom(uniforms.Length, UniformFloats, nameof(uniforms));
            fixed (float* floats = uniforms)
            {
                Abi.Check(Native.spx_wind_get_uniforms(this, originXM, originZM, floats));
            }
        }

        /// <summary>Its index is below the info's count. Storms come first.</summary>
        public WindEvent GetEvent(int index)
        {
            WindEvent happening = Abi.Sized<WindEvent>();
            Abi.Check(Native.spx_wind_get_event(this, (uint)index, &happening));
            return happening;
        }

        /// <summary>Takes the body of <c>PUT wind</c>, or a saved wind.</summary>
        /// <remarks>
        /// A game that steers its own wind is its server, so give its time to <see cref="SetServerTime"/>.
        /// </remarks>
        public void Patch(string json) => Abi.Check(Native.spx_wind_patch(this, json));

        /// <summary>Takes the body of <c>POST wind/events</c> and the level's area, and gives an id.</summary>
        public string StartEvent(string json, Area rectM)
        {
            byte* id = stackalloc byte[Abi.IdSize];
            Abi.Check(Native.spx_wind_start_event(this, json, &rectM, id, Abi.IdSize));
            return Abi.ToText(id);
        }

        public void StopEvent(string id) => Abi.Check(Native.spx_wind_stop_event(this, id));

        /// <summary>The document, in UTF-8, for players to parse or for a saved game.</summary>
        public byte[] Save()
        {
            Abi.Check(Native.spx_wind_save(this, out byte* json));
            return Copy(Abi.ToSpan(json));
        }

        private protected override void Destroy(IntPtr native) => Native.spx_wind_destroy(native);
    }

    /// <summary>A velocity in m/s, and dust from 0 to 1.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Air
    {
        public readonly float X, Y, Z, Dust;
    }

    [StructLayout(LayoutKind.Sequential)]
    public readonly struct WindInfo
    {
        private readonly uint size;

        /// <summary>Gusts, devils and storms under way.</summary>
        public readonly int EventCount;

        /// <summary>0 until a document is parsed.</summary>
        public readonly ulong Revision;

        /// <summary>The wind time from which the document is exact.</summary>
        public readonly double ValidFromS;
        public readonly double TimeS;

        /// <summary>At 10 m, without gusts or events.</summary>
        public readonly GroundVector MeanMps;

        /// <summary>From 0 to 1.</summary>
        public readonly double Gustiness;

        /// <summary>How far the mean wind has carried the gusts.</summary>
        public readonly GroundVector OffsetM;

        /// <summary>What the mean wind lifts by itself, from 0 to 1.</summary>
        public readonly double Dust;
    }

    public enum WindEventType { Gust = 0, DustDevil = 1, DustStorm = 2 }

    /// <summary>An event that is under way, for its particles and sounds.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct WindEvent
    {
        private readonly uint size;
        public readonly WindEventType Type;

        /// <summary>Of a storm, a point on its front.</summary>
        public readonly GroundVector CentreM;
        public readonly GroundVector Direction;
        public readonly double RadiusM, HeightM;

        /// <summary>At their full: multiply by <see cref="Presence"/>.</summary>
        public readonly double StrengthMps, Dust;

        /// <summary>From 0 to 1, as it fades in and out.</summary>
        public readonly double Presence;
        public readonly double AgeS, DurationS;
        private readonly uint isClockwise;

        public bool IsClockwise => isClockwise != 0;
    }
}
