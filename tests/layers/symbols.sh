#!/bin/sh
# Fails if the libraries of src/core or src/assets call anything that is not listed here. So they
# use no file, socket, thread, lock or clock, and can be built into any program.
#
# Usage: symbols.sh NM SOURCE_FOLDER BUILD_FOLDER
set -eu
nm=$1 source=$2 build=$3

# Extended regular expressions, each for a whole name.
allowed() {
    sed 's/ *#.*//; /^$/d' <<'END'
# Memory and text.
malloc|calloc|realloc|aligned_alloc|free|abort|qsort|bsearch|bcmp|l*abs
mem(chr|cmp|cpy|move|set)|str(n?cat|n?cmp|n?casecmp|n?cpy|r?chr|c?spn|len|pbrk|str)|stpcpy
strto(d|f|u?ll?)|v?sn?printf|sscanf|to(lower|upper)|is(alnum|alpha|x?digit|lower|punct|space|upper)
getenv # only to turn the SIMD kernels off

# Maths, for doubles and floats.
(a?(cos|sin|tan)|atan2|sincos|exp2?|log(2|10|1p)?|pow|sqrt|cbrt|hypot|frexp|ldexp|nextafter)f?
(ceil|floor|trunc|l*round|l*rint|nearbyint|fabs|fmax|fmin|fmod|modf|remainder|copysign)f?

# Libraries, without their functions that open a file. OpenEXR is given callbacks in place of one.
cJSON_.*|XXH.*|nettle_.*|ZSTD_.*|spng_(ctx|decode|encode|get|strerror).*|exr_.*
meshopt_.*|WebP(Decode|GetFeaturesInternal|InitDecoderConfigInternal)|tj(InitDecompress|Decompress2|DecompressHeader3|GetErrorCode|Destroy)
_ZNK?5draco.*|_ZT[IV]N5draco.*
spng_set_(chunk_limits|ihdr|image_limits|option|png_buffer|png_stream)
TIFF(ClientOpenExt|Close|OpenOptions.*|Compute.*|Fi(eld|nd).*|[GS]et.*|Is.*|NumberOf.*|ReadEncoded.*)
jpeg_(CreateDecompress|(start|finish|destroy)_decompress|has_multiple_scans|mem_src|read_.*)
jpeg_(save_markers|std_error)|_*(set|long)jmp # libjpeg's errors may not return

# C++'s memory, strings and exceptions, for Draco.
_Z(nw|dl).*|_ZNK?St.*|_ZSt.*|_ZT[IV](St|N10__cxxabiv1).*|__cxa_.*|__gxx_personality_v0|_Unwind_Resume|__dso_handle

# What the compiler, its sanitizers and the C library's macros add.
_GLOBAL_OFFSET_TABLE_|__(assert_fail|errno_location|tls_get_addr|ctype_.*|cpu_.*|stack_chk_.*)
__(asan|tsan|ubsan|sanitizer|sancov|gcov|llvm|start|stop|aarch64|atomic)_.*|__[a-z]+[sdt][if][234]
END
}

# One library a folder.
set --
for file in "$source"/src/core/*/meson.build "$source"/src/assets/*/meson.build; do
    folder=${file%/*}
    set -- "$@" "$build${folder#"$source"}"/*.a
done
symbols=$("$nm" --portability --print-file-name --extern-only "$@")

# glibc renames some functions: __snprintf_chk, __isoc23_strtol.
echo "$symbols" | ALLOWED="^($(allowed | paste -sd '|' -))\$" awk '
    $3 != "U" { defined[$2] = 1; next }
    { callers[$2] = callers[$2] "\n    " $1; count++ }
    END {
        for (symbol in callers) {
            name = symbol
            sub(/^__isoc[0-9]+_/, "", name)
            if (name ~ /^__.*_chk$/) name = substr(name, 3, length(name) - 6)
            if (!(symbol in defined) && name !~ ENVIRON["ALLOWED"]) {
                print name " is not allowed in src/core or src/assets. It is used by:" callers[symbol]
                failed = 1
            }
        }
        if (failed) print "Leave that to the caller, or if it only computes, list it in tests/layers/symbols.sh."
        if (!count) print "nm listed no undefined symbol, so nothing was checked."
        exit failed || !count
    }'
