#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Spinifex
{
    /// <summary>Pass over those that you do not know.</summary>
    public enum SceneEventType
    {
        /// <summary>Put this bin in its slot, in place of anything there.</summary>
        Load = 1,

        /// <summary>Free what is in the slot.</summary>
        Drop = 2,

        /// <summary>You have had every load and drop for the latest camera.</summary>
        ViewReady = 3,
        Connected = 4,

        /// <summary>The text says why. It keeps trying, and what you hold stays good.</summary>
        Disconnected = 5,

        /// <summary>JSON with the species table. Anything may have changed.</summary>
        Scene = 6,

        /// <summary>The newest document, for <see cref="Spinifex.Wind.Parse"/> or for relaying.</summary>
        Wind = 7,

        /// <summary>The stream's message of an edit. Bins follow by themselves.</summary>
        Change = 8,

        /// <summary>To a request: the body, or why there is none if the status is 0.</summary>
        Reply = 9,

        /// <summary>The text says why this camera cannot be served.</summary>
        ViewRefused = 10,

        /// <summary>Of a room, for <see cref="MatchState.Receive"/> or for relaying.</summary>
        State = 11,
    }

    /// <summary>A world or a client. The same loop draws either.</summary>
    public interface ISceneSource : IDisposable
    {
        /// <summary>It never waits, so call it every frame if you like.</summary>
        void SetCamera(in CameraDef camera);

        /// <summary>Gives the next event, or false if there is none yet.</summary>
        bool Poll(out SceneEvent happened);
    }

    /// <summary>Its data and path hold until its source is next polled.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe ref struct SceneEvent
    {
        private readonly int size;
        public readonly SceneEventType Type;

        /// <summary>A bin keeps it until it is dropped. Slots are reused, so they can index a list.</summary>
        public readonly int Slot;
        public readonly int X, Z;
        public readonly BinSet Set;
        public readonly int Lod;

        /// <summary>Of the bin's instances, or of the view's when that is ready.</summary>
        public readonly int Count;
        private readonly uint overBudget;

        /// <summary>As <see cref="Client.Request"/> gave it.</summary>
        public readonly uint Request;

        /// <summary>HTTP's, of a reply or a refusal; 0 if there was no answer.</summary>
        public readonly int Status;
        private readonly uint dataSize;
        public readonly ulong Hash;
        internal readonly byte* Path;
        private readonly byte* data;

        /// <summary>A load's, to cull by.</summary>
        public readonly BoundingBox BoundsM;

        /// <summary>
        /// The far bin that covers this bin. While you hold a far bin, draw no other that it covers.
        /// </summary>
        public readonly int FarX, FarZ;

        private SceneEvent(int size) : this() => this.size = size;

        /// <summary>The view is ready, but its coarsest levels do not fit the budget.</summary>
        public bool OverBudget => overBudget != 0;

        /// <summary>A world's or a client's buffer, or else UTF-8.</summary>
        public ReadOnlySpan<byte> Data => Abi.ToSpan(data, dataSize);

        public string GetText() => Encoding.UTF8.GetString(Data);

        internal static SceneEvent Empty => new(sizeof(SceneEvent));
    }
}
