#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>
    /// What one match has felled, swapped, cut and burnt. Its messages are UTF-8, and
    /// proto/state.md defines them.
    /// </summary>
    public sealed unsafe class MatchState : Handle
    {
        /// <summary>The library's NULL.</summary>
        internal static readonly MatchState None = new(IntPtr.Zero);

        public MatchState() => Abi.Check(Native.spx_state_create(out handle));

        private MatchState(IntPtr native) => handle = native;

        public StateInfo Info
        {
            get
            {
                StateInfo info = Abi.Sized<StateInfo>();
                Abi.Check(Native.spx_state_get_info(this, &info));
                return info;
            }
        }

        /// <summary>Takes the body of <c>PATCH state</c>, and gives the message for players.</summary>
        public byte[] Patch(string json)
        {
            Abi.Check(Native.spx_state_patch(this, json, out byte* message));
            return Copy(Abi.ToSpan(message));
        }

        /// <summary>Takes a saved state, and gives the message for players.</summary>
        public byte[] Load(ReadOnlySpan<byte> saved)
        {
            fixed (byte* bytes = saved)
            {
                Abi.Check(Native.spx_state_load(this, bytes, (nuint)saved.Length, out byte* message));
                return Copy(Abi.ToSpan(message));
            }
        }

        /// <summary>The whole: a saved game, and also the message for a player who joins.</summary>
        public byte[] Save()
        {
            Abi.Check(Native.spx_state_save(this, out byte* json));
            return Copy(Abi.ToSpan(json));
        }

        /// <summary>Takes a message. False means that one before it was missed: ask for the whole.</summary>
        public bool Receive(ReadOnlySpan<byte> message)
        {
            fixed (byte* bytes = message)
            {
                Result result = Native.spx_state_receive(this, bytes, (nuint)message.Length);
                Abi.Check(result == Result.Gap ? Result.Success : result);
                return result == Result.Success;
            }
        }

        private protected override void Destroy(IntPtr native) => Native.spx_state_destroy(native);
    }

    [StructLayout(LayoutKind.Sequential)]
    public readonly struct StateInfo
    {
        private readonly uint size;
        public readonly int InstanceCount, AreaCount;
        public readonly ulong Revision;
    }
}
