#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Spinifex
{
    /// <summary>
    /// The instances of one bin. Keep one for each slot and load it again, which makes no garbage.
    /// </summary>
    public sealed unsafe class InstanceBuffer : Handle
    {
        /// <summary>In bytes. proto/buffer.md lays a record out.</summary>
        public const int RecordSize = 16;
        public const int MatrixFloats = 16;

        private BufferInfo info;

        /// <summary>All zeros while it is empty.</summary>
        public ref readonly BufferInfo Info => ref info;

        /// <summary>For the GPU as they are. They hold until it is next loaded or cleared.</summary>
        public ReadOnlySpan<byte> Records => new(info.records, info.Count * RecordSize);

        /// <summary>Of a far bin, else empty: a byte for each record, as in proto/buffer.md.</summary>
        public ReadOnlySpan<byte> Cells => new(info.cells, info.cells == null ? 0 : info.Count);

        /// <summary>Decodes a buffer. Give the <c>Lod</c> of its event, or 0 to keep all grass.</summary>
        public void Load(ReadOnlySpan<byte> data, int lod)
        {
            if (IsClosed)
            {
                throw new ObjectDisposedException(nameof(InstanceBuffer));
            }
            fixed (byte* bytes = data)
            {
                Abi.Check(Native.spx_buffer_create(
                    bytes, (nuint)data.Length, (uint)lod, out IntPtr loaded));
                Clear();
                handle = loaded;
            }
            BufferInfo read = Abi.Sized<BufferInfo>();
            Abi.Check(Native.spx_buffer_get_info(this, &read));
            info = read;
        }

        /// <summary>Frees the instances, as for a drop.</summary>
        public void Clear() => Destroy(handle);

        public Batch GetBatch(int index)
        {
            Batch batch = Abi.Sized<Batch>();
            Abi.Check(Native.spx_buffer_get_batch(this, (uint)index, &batch));
            batch.SpeciesKey.Keep();
            GC.KeepAlive(this);
            return batch;
        }

        /// <summary>
        /// Writes <see cref="MatrixFloats"/> for each instance: a row-major 3x4 transform that counts
        /// from the origin, then vigour (0 to 1, for tint), wind phase (0 to 1), scale and 0.
        /// </summary>
        public void GetMatrices(int first, int count, Vector3d originM, Span<float> matrices)
        {
            Abi.NeedRoom(matrices.Length, (long)count * MatrixFloats, nameof(matrices));
            fixed (float* floats = matrices)
            {
                Abi.Check(Native.spx_buffer_get_matrices(
                    this, (uint)first, (uint)count, &originM, floats));
            }
        }

        /// <summary>The id by which the server knows an instance.</summary>
        public string GetId(int index)
        {
            byte* id = stackalloc byte[Abi.IdSize];
            Abi.Check(Native.spx_buffer_get_id(this, (uint)index, id, Abi.IdSize));
            return Abi.ToText(id);
        }

        /// <summary>
        /// Chooses levels for a batch. Level i has the draws from starts[i] up to starts[i + 1].
        /// </summary>
        /// <remarks>
        /// Give room for twice the batch's count of draws, and <see cref="Look.MaxLevels"/> + 1 starts.
        /// </remarks>
        public void SortByLevel(
            int batch, Look look, Viewpoint viewpoint, Span<Draw> draws, Span<int> starts)
        {
            Abi.NeedRoom(draws.Length, 2L * GetBatch(batch).Count, nameof(draws));
            Abi.NeedRoom(starts.Length, Look.MaxLevels + 1, nameof(starts));
            fixed (Draw* outDraws = draws)
            fixed (int* outStarts = starts)
            {
                Abi.Check(Native.spx_buffer_sort_by_level(
                    this, (uint)batch, &look, &viewpoint, outDraws, outStarts));
            }
        }

        private protected override void Destroy(IntPtr native)
        {
            handle = IntPtr.Zero;
            info = default;
            Native.spx_buffer_destroy(native);
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    public readonly unsafe struct BufferInfo
    {
        private readonly uint size;
        public readonly BinSet Set;
        public readonly int Lod, X, Z, BinSizeM, Count, BatchCount;

        /// <summary>In the world. Records count from it.</summary>
        public readonly Vector3d CornerM;

        /// <summary>In the world, with room to sway.</summary>
        public readonly BoundingBox BoundsM;
        public readonly ulong Hash;
        internal readonly byte* records, cells;
    }

    /// <summary>A run of instances that share a model: one instanced draw.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Batch
    {
        private readonly uint size;
        public readonly int Variant, First, Count;
        internal SpeciesName SpeciesKey;

        /// <summary>"layer/species", a key of the species table.</summary>
        public readonly string Species => SpeciesKey.Text!;
    }
}
