#nullable enable
namespace Spinifex
{
    /// <summary>libspinifex, which does all the work.</summary>
    public static class Library
    {
        /// <summary>Such as "1.2.3".</summary>
        public static unsafe string Version => Abi.ToText(Native.spx_get_version());
    }
}
