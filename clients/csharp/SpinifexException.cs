#nullable enable
using System;

namespace Spinifex
{
    public enum Result
    {
        Success = 0,

        /// <summary>The call was wrong.</summary>
        Argument = 1,

        /// <summary>The bytes are damaged, or of an unknown format.</summary>
        Data = 2,
        Memory = 3,

        /// <summary>A file could not be read, or a thread started.</summary>
        System = 4,

        /// <summary>The library was built without the transport.</summary>
        Unsupported = 5,

        /// <summary>Too many requests are open.</summary>
        Busy = 6,

        /// <summary>A change of the state was missed.</summary>
        Gap = 7,
    }

    /// <summary>A call failed, and changed nothing. The message names the cause and the mend.</summary>
    public sealed class SpinifexException : Exception
    {
        internal SpinifexException(Result result, string message) : base(message) => Result = result;

        public Result Result { get; }
    }
}
