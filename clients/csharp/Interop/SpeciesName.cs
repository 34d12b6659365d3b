#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>
    /// A struct's field for a species. The library writes a pointer there that soon goes stale.
    /// <see cref="Keep"/> swaps it for a handle to a string that lasts for ever, and is made only
    /// once for each name, so that the struct may be stored and reading it makes no garbage.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    internal unsafe struct SpeciesName
    {
        private static readonly Dictionary<IntPtr, IntPtr> Kept = new(new TextComparer());

        private IntPtr value;

        internal readonly string? Text =>
            value == IntPtr.Zero ? null : (string?)GCHandle.FromIntPtr(value).Target;

        internal void Keep()
        {
            if (value == IntPtr.Zero)
            {
                return;
            }
            lock (Kept)
            {
                if (!Kept.TryGetValue(value, out IntPtr kept))
                {
                    string text = Abi.ToText((byte*)value);
                    kept = GCHandle.ToIntPtr(GCHandle.Alloc(text));
                    Kept.Add(Marshal.StringToCoTaskMemUTF8(text), kept);
                }
                value = kept;
            }
        }

        private sealed class TextComparer : IEqualityComparer<IntPtr>
        {
            public bool Equals(IntPtr a, IntPtr b) =>
                Abi.ToSpan((byte*)a).SequenceEqual(Abi.ToSpan((byte*)b));

            public int GetHashCode(IntPtr text)
            {
                int hash = 0;
                foreach (byte letter in Abi.ToSpan((byte*)text))
                {
                    hash = unchecked((hash * 31) + letter);
                }
                return hash;
            }
        }
    }
}
