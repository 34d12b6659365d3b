#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Spinifex
{
    /// <summary>The library's conventions for results, structs and text.</summary>
    internal static unsafe class Abi
    {
        internal const int IdSize = 160;

        internal static void Check(Result result)
        {
            if (result != Result.Success)
            {
                throw new SpinifexException(result, ToText(Native.spx_get_error()));
            }
        }

        /// <summary>A copy whose first field, as the library wants, is its size.</summary>
        internal static T Sized<T>(T value = default) where T : unmanaged
        {
            *(int*)&value = sizeof(T);
            return value;
        }

        internal static void NeedRoom(int length, long wanted, string name)
        {
            if (length < wanted)
            {
                throw new ArgumentException($"It holds {length}, and needs {wanted}.", name);
            }
        }

        internal static ReadOnlySpan<byte> ToSpan(byte* data, nuint size) =>
            new(data, checked((int)size));

        /// <summary>The bytes before the NUL, or none for null.</summary>
        internal static ReadOnlySpan<byte> ToSpan(byte* text)
        {
            int length = 0;
            while (text != null && text[length] != 0)
            {
                length++;
            }
            return new ReadOnlySpan<byte>(text, length);
        }

        internal static string ToText(byte* text) => Encoding.UTF8.GetString(ToSpan(text));

        internal static string FormatId(string species, Vector3d rootM)
        {
            byte* id = stackalloc byte[IdSize];
            Check(Native.spx_format_id(species, &rootM, id, IdSize));
            return ToText(id);
        }
    }

    /// <summary>A string as UTF-8 for the library, or null, until it is disposed.</summary>
    internal readonly unsafe ref struct NativeText
    {
        internal readonly byte* Pointer;

        internal NativeText(string? text) => Pointer = (byte*)Marshal.StringToCoTaskMemUTF8(text);

        internal void Dispose() => Marshal.FreeCoTaskMem((IntPtr)Pointer);
    }
}
