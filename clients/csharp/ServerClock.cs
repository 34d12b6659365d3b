#nullable enable
using System;

namespace Spinifex
{
    /// <summary>A server's time, from a steady local clock of your choice.</summary>
    public sealed class ServerClock : Handle
    {
        public ServerClock() => Abi.Check(Native.spx_clock_create(out handle));

        /// <summary>One round trip. Give a few to begin with, and one now and then.</summary>
        public void AddSample(double sentS, double serverTimeS, double receivedS) =>
            Abi.Check(Native.spx_clock_add_sample(this, sentS, serverTimeS, receivedS));

        /// <summary>It is 0 before any sample, and never runs back.</summary>
        public double Read(double localS) => Native.spx_clock_read(this, localS);

        private protected override void Destroy(IntPtr native) => Native.spx_clock_destroy(native);
    }
}
