#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Spinifex
{
    /// <summary>
    /// A pack, grown and edited in this process. It grows the same bytes as a server would, on threads
    /// of its own.
    /// </summary>
    public sealed unsafe partial class World : Handle, ISceneSource
    {
        /// <summary>Reads the whole level, so open a large one on a loading thread.</summary>
        /// <param name="path">A file that <c>spinifex pack</c> wrote.</param>
        /// <param name="threads">By default one for each core, up to 4.</param>
        /// <param name="cacheBytes">For bins besides those in view; 128 MiB by default.</param>
        public World(string path, uint threads = 0, nuint cacheBytes = 0)
        {
            using NativeText text = new(path);
            Open(new WorldDef { Path = text.Pointer, Threads = threads, CacheBytes = cacheBytes });
        }

        /// <summary>The same from a pack's bytes, which it copies.</summary>
        public World(ReadOnlySpan<byte> pack, uint threads = 0, nuint cacheBytes = 0)
        {
            fixed (byte* bytes = pack)
            {
                Open(new WorldDef
                {
                    Data = bytes,
                    DataSize = (nuint)pack.Length,
                    Threads = threads,
                    CacheBytes = cacheBytes,
                });
            }
        }

        public WorldInfo Info
        {
            get
            {
                WorldInfo info = Abi.Sized<WorldInfo>();
                Abi.Check(Native.spx_world_get_info(this, &info));
                return info;
            }
        }

        /// <inheritdoc/>
        public void SetCamera(in CameraDef camera)
        {
            CameraDef sized = Abi.Sized(camera);
            Abi.Check(Native.spx_world_set_camera(this, &sized));
        }

        /// <inheritdoc/>
        public bool Poll(out SceneEvent happened)
        {
            SceneEvent next = SceneEvent.Empty;
            bool hasOne = Native.spx_world_poll(this, &next) != 0;
            happened = next;
            return hasOne;
        }

        /// <summary>Takes the body of <c>POST paint</c>, and gives where plants may have changed.</summary>
        public Area Paint(string json) =>
            Checked(Native.spx_world_paint(this, json, out Area dirty), dirty);

        /// <summary>Likewise for <c>PATCH objects</c>.</summary>
        public Area PatchObjects(string json) =>
            Checked(Native.spx_world_patch_objects(this, json, out Area dirty), dirty);

        public Area RemoveInstance(string id) =>
            Checked(Native.spx_world_remove_instance(this, id, out Area dirty), dirty);

        public Area RestoreInstance(string id) =>
            Checked(Native.spx_world_restore_instance(this, id, out Area dirty), dirty);

        /// <summary>Takes the state as it is now, or none. Call it after each change.</summary>
        public void SetState(MatchState? state) =>
            Abi.Check(Native.spx_world_set_state(this, state ?? MatchState.None));

        /// <summary>A file of the pack, such as "species/vegetation/mulga/0.glb".</summary>
        public byte[] Read(string path)
        {
            Abi.Check(Native.spx_world_read(this, path, out byte* data, out nuint size));
            return Copy(Abi.ToSpan(data, size));
        }

        /// <summary>Rows along +Z of heights along +X, from edge to edge. A hole is NaN.</summary>
        public void GetHeights(Area rectM, int columns, int rows, Span<float> heightsM)
        {
            Abi.NeedRoom(heightsM.Length, (long)columns * rows, nameof(heightsM));
            fixed (float* heights = heightsM)
            {
                Abi.Check(Native.spx_world_get_heights(this, &rectM, (uint)columns, (uint)rows, heights));
            }
        }

        /// <summary>Waits. The ground's colour as 8-bit sRGB, over a square from its least corner.</summary>
        public void GetGroundColors(double xM, double zM, double sideM, int side, Span<byte> texels)
        {
            Abi.NeedRoom(texels.Length, 3L * side * side, nameof(texels));
            fixed (byte* bytes = texels)
            {
                Abi.Check(Native.spx_world_get_ground_colors(this, xM, zM, sideM, (uint)side, bytes));
            }
        }

        /// <summary>A JSON array of the roads, buildings and other shapes that touch an area.</summary>
        public string ListClearings(Area rectM)
        {
            Abi.Check(Native.spx_world_list_clearings(this, &rectM, out byte* json));
            return Encoding.UTF8.GetString(Copy(Abi.ToSpan(json)));
        }

        /// <summary>Waits for one bin to grow, and loads it.</summary>
        public void GetBin(int x, int z, BinSet set, int lod, InstanceBuffer buffer)
        {
            Abi.Check(Native.spx_world_get_bin(
                this, x, z, set, (uint)lod, out byte* data, out nuint size));
            buffer.Load(Abi.ToSpan(data, size), lod);
            GC.KeepAlive(this);
        }

        /// <summary>Waits. JSON that says why each species does or does not grow there.</summary>
        public string Explain(double xM, double zM)
        {
            Abi.Check(Native.spx_world_explain(this, xM, zM, out byte* json));
            return Encoding.UTF8.GetString(Copy(Abi.ToSpan(json)));
        }

        /// <summary>Waits. A JSON array of the ids in the state whose plant does not grow.</summary>
        public string ListMissing()
        {
            Abi.Check(Native.spx_world_list_missing(this, out byte* json));
            return Encoding.UTF8.GetString(Copy(Abi.ToSpan(json)));
        }

        private protected override void Destroy(IntPtr native) => Native.spx_world_destroy(native);

        private static Area Checked(Result result, Area dirty)
        {
            Abi.Check(result);
            return dirty;
        }

        private void Open(WorldDef def)
        {
            def = Abi.Sized(def);
            Abi.Check(Native.spx_world_create(&def, out handle));
        }
    }

    [StructLayout(LayoutKind.Sequential)]
    public readonly struct WorldInfo
    {
        private readonly uint size;
        public readonly int BinSizeM;
        public readonly Area RectM;

        /// <summary>In use.</summary>
        public readonly ulong CacheBytes;
        private readonly uint isGrowing;

        /// <summary>Its view is unfinished, so that later polls will give more.</summary>
        public bool IsGrowing => isGrowing != 0;
    }
}
