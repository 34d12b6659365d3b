# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # the lists are for the scripts, and root is from common.sh
# All that the single file needs of other libraries, as sources to compile with it.

# Fetches them, and sets core_library_sources, core_library_flags and core_library_licences.
find_core_libraries() {
    local cglm cjson xxhash zstd
    cglm=$("$root/scripts/fetch-source" cglm)
    cjson=$("$root/scripts/fetch-source" cjson)
    xxhash=$("$root/scripts/fetch-source" xxhash)
    zstd=$("$root/scripts/fetch-source" zstd)
    core_library_sources=(
        "$cjson/cJSON.c" "$xxhash/xxhash.c"
        "$zstd"/lib/common/{entropy_common,error_private,fse_decompress,xxhash,zstd_common}.c
        "$zstd"/lib/decompress/*.c
    )
    core_library_flags=(
        -isystem "$cglm/include" -isystem "$cjson" -isystem "$xxhash" -isystem "$zstd/lib"
        -DCJSON_HIDE_SYMBOLS -DZSTD{,ERROR}LIB_VISIBLE= -DZSTD_DISABLE_ASM -DZSTD_TRACE=0
        # The smallest form of the decoder.
        -DHUF_FORCE_DECOMPRESS_X1 -DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT -DZSTD_NO_INLINE
        -DZSTD_STRIP_ERROR_STRINGS -DDYNAMIC_BMI2=0
    )
    core_library_licences=("$cglm/LICENSE" "$cjson/LICENSE" "$xxhash/LICENSE" "$zstd/LICENSE")
}
