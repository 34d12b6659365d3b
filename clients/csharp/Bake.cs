#nullable enable
using System;

namespace Spinifex
{
    /// <summary>A scene as static files, in which the plants are grown already.</summary>
    public sealed unsafe class Bake : Handle
    {
        /// <param name="folder">The one that holds bake.json.</param>
        public Bake(string folder)
        {
            using NativeText text = new(folder);
            BakeDef def = Abi.Sized(new BakeDef { Folder = text.Pointer });
            Abi.Check(Native.spx_bake_create(&def, out handle));
            BakeInfo info = Abi.Sized<BakeInfo>();
            Abi.Check(Native.spx_bake_get_info(this, &info));
            BinSizeM = (int)info.BinSizeM;
            ScenePath = Abi.ToText(info.ScenePath);
            WindPath = Abi.ToText(info.WindPath);
        }

        public int BinSizeM { get; }

        /// <summary>JSON, with the species table.</summary>
        public string ScenePath { get; }
        public string WindPath { get; }

        /// <summary>Makes the view want what the camera sees. It may read files.</summary>
        public void Cull(in CameraDef camera, View view)
        {
            CameraDef sized = Abi.Sized(camera);
            Abi.Check(Native.spx_bake_cull(this, &sized, view));
        }

        /// <summary>The buffer of a view's load. It holds until the next call on the bake.</summary>
        public ReadOnlySpan<byte> Read(SceneEvent load) => Read(load.Path);

        /// <summary>Any file of the bake, checked against the hash in its name.</summary>
        public byte[] Read(string path)
        {
            using NativeText text = new(path);
            return Copy(Read(text.Pointer));
        }

        /// <summary>Takes the state as it is now, or none. Call it after each change, and cull.</summary>
        public void SetState(MatchState? state) =>
            Abi.Check(Native.spx_bake_set_state(this, state ?? MatchState.None));

        private protected override void Destroy(IntPtr native) => Native.spx_bake_destroy(native);

        private ReadOnlySpan<byte> Read(byte* path)
        {
            Abi.Check(Native.spx_bake_read(this, path, out byte* data, out nuint size));
            return Abi.ToSpan(data, size);
        }
    }
}
