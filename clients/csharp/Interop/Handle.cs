#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>
    /// An object of the library's, which is freed by <c>Dispose</c> or else by the collector. A span
    /// that it gives is of its own memory, so keep it while you use one. Any number of threads may
    /// read one at once; a call that changes it needs it to itself.
    /// </summary>
    public abstract class Handle : SafeHandle
    {
        private protected Handle() : base(IntPtr.Zero, ownsHandle: true)
        {
        }

        public sealed override bool IsInvalid => handle == IntPtr.Zero;

        protected sealed override bool ReleaseHandle()
        {
            Destroy(handle);
            return true;
        }

        private protected abstract void Destroy(IntPtr native);

        /// <summary>Copies bytes of this object's, which is not collected meanwhile.</summary>
        private protected byte[] Copy(ReadOnlySpan<byte> own)
        {
            byte[] copy = own.ToArray();
            GC.KeepAlive(this);
            return copy;
        }
    }
}
