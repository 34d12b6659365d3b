#nullable enable
using System;

namespace Spinifex
{
    /// <summary>Which bins of a <see cref="Bake"/> to load, and which to drop.</summary>
    public sealed unsafe class View : Handle
    {
        public View() => Abi.Check(Native.spx_view_create(out handle));

        /// <summary>Gives the next step. Take as few a frame as you like.</summary>
        public bool Poll(out SceneEvent step)
        {
            SceneEvent next = SceneEvent.Empty;
            bool hasOne = Native.spx_view_poll(this, &next) != 0;
            step = next;
            return hasOne;
        }

        /// <summary>Says that a load failed, so that the next cull asks for it again.</summary>
        public void Retry(int slot) => Abi.Check(Native.spx_view_retry(this, (uint)slot));

        private protected override void Destroy(IntPtr native) => Native.spx_view_destroy(native);
    }
}
