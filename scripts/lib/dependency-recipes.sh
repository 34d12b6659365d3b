# shellcheck shell=bash
# shellcheck disable=SC2154,SC2016 # dependencies.sh sets the variables, and ${prefix} is pkg-config's
# How each library of sources.txt is built for dependencies.sh, which has the functions used here.
#
# They compile only the parts that Spinifex calls, and skip the makers' configure steps, which for
# Windows take longer than the compiling. So check a recipe's lists when its version changes.

recipe_cglm() {
    cp -r include/cglm "$prefix/include"
    package cglm ''
    licence LICENSE
}

recipe_cjson() {
    archive cjson -DCJSON_HIDE_SYMBOLS -DENABLE_LOCALES -- cJSON.c
    headers . cJSON.h
    package libcjson -lcjson -DCJSON_HIDE_SYMBOLS
    licence LICENSE
}

recipe_xxhash() {
    archive xxhash -O3 -- xxhash.c
    headers . xxhash.h
    package libxxhash -lxxhash
    licence LICENSE
}

recipe_zstd() {
    archive zstd -DZSTD_DISABLE_ASM -DZSTD_LEGACY_SUPPORT=0 -DZSTD_TRACE=0 -- \
        lib/{common,compress,decompress}/*.c
    headers . lib/{zstd,zstd_errors}.h
    package libzstd -lzstd
    licence LICENSE
}

recipe_nettle() {
    fill version.h.in "$work/version.h" MAJOR_VERSION="${numbers[0]}" MINOR_VERSION="${numbers[1]}"
    archive nettle -DUNUSED= -- base64-{decode,encode}.c sha1{,-compress}.c \
        sha256{,-compress-n}.c memeql-sec.c write-be32.c
    headers nettle {base64,memops,memxor,nettle-types,sha1,sha2}.h "$work/version.h"
    package nettle -lnettle
    licence COPYING.LESSERv3 COPYINGv3
}

recipe_zlib() {
    archive z -- {adler32,compress,crc32,deflate,inffast,inflate,inftrees,trees,uncompr,zutil}.c
    headers . {zconf,zlib}.h
    package zlib -lz
    licence LICENSE
}

recipe_libuv() {
    local flags=(-I"$PWD/include" -I"$PWD/src" -fno-strict-aliasing) files
    if [[ $target == windows ]]; then
        # Those that stay apart have static names in common.
        mapfile -t files < <(printf '%s\n' src/*.c src/win/*.c | grep -vE '/(pipe|tcp|udp).c')
        archive uv "${flags[@]}" -DWIN32_LEAN_AND_MEAN -D_WIN32_WINNT=0x0A00 -- \
            "$(as_one uv.c "${files[@]}")" src/win/{pipe,tcp,udp}.c
        package libuv '-luv -lpsapi -liphlpapi -luserenv -lws2_32 -ldbghelp -lole32'
    else
        archive uv "${flags[@]}" -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -- src/*.c \
            src/unix/{async,core,dl,fs,getaddrinfo,getnameinfo,linux,loop,loop-watcher,pipe,poll}.c \
            src/unix/{process,procfs-exepath,proctitle,signal,stream,tcp,thread,tty,udp}.c \
            src/unix/random-{devurandom,getrandom,sysctl-linux}.c
        package libuv '-luv -pthread -ldl'
    fi
    cp -r include/* "$prefix/include"
    licence LICENSE LICENSE-extra
}

recipe_wslay() {
    fill lib/includes/wslay/wslayver.h.in "$work/wslayver.h" PACKAGE_VERSION="$version"
    headers wslay lib/includes/wslay/wslay.h "$work/wslayver.h"
    local network=HAVE_ARPA_INET_H
    [[ $target != windows ]] || network=HAVE_WINSOCK2_H
    archive wslay -D$network -- lib/*.c
    licence COPYING
}

# Its own makefile joins its sources into one, which takes tclsh. It is in the public domain.
recipe_sqlite() {
    make -s -C "$work" -f "$PWD/main.mk" TOP="$PWD" BCC=cc sqlite3.c >/dev/null
    archive sqlite3 -DSQLITE_OMIT_{DEPRECATED,JSON,LOAD_EXTENSION,SHARED_CACHE} \
        -DSQLITE_DEFAULT_MEMSTATUS=0 -DHAVE_{FDATASYNC,USLEEP} -- "$work/sqlite3.c"
    headers . "$work/sqlite3.h"
    package sqlite3 -lsqlite3
}

recipe_libspng() {
    archive spng -DSPNG_STATIC -- spng/spng.c
    headers . spng/spng.h
    package spng '-lspng -lz' -DSPNG_STATIC
    licence LICENSE
}

# Without its assembly, which needs NASM and gives the same pixels.
recipe_libjpeg-turbo() {
    fill jconfig.h.in "$work/jconfig.h" JPEG_LIB_VERSION=62 VERSION="$version" BITS_IN_JSAMPLE=8 \
        LIBJPEG_TURBO_VERSION_NUMBER="$(printf '%d%03d%03d' "${numbers[@]}")" \
        D_ARITH_CODING_SUPPORTED MEM_SRCDST_SUPPORTED
    fill jconfigint.h.in "$work/jconfigint.h" INLINE=inline THREAD_LOCAL=__thread SIZE_T=8 \
        VERSION="$version"
    fill jversion.h.in "$work/jversion.h"
    archive jpeg -D{BMP,PPM}_SUPPORTED -- \
        jc{apimin,apistd,coefct,color,dctmgr,huff,init,mainct,marker,master,omapi}.c \
        jc{param,phuff,prepct,sample,trans}.c jd{apimin,apistd,arith,atadst,atasrc,coefct,color}.c \
        jd{dctmgr,huff,input,mainct,marker,master,merge,phuff,postct,sample,trans}.c \
        j{f,i}dct*.c jquant?.c j{aricom,error,memmgr,memnobs,simd_none,utils}.c \
        {turbojpeg,transupp,jdatadst-tj,jdatasrc-tj}.c {rd,wr}{bmp,ppm}.c
    headers . {jerror,jmorecfg,jpeglib,turbojpeg}.h "$work/jconfig.h"
    package libjpeg -ljpeg
    package libturbojpeg -ljpeg
    licence LICENSE.md README.ijg
}

# Without LZMA, LERC and WebP compression, which take further libraries or an encoder.
recipe_libtiff() {
    local bits types=(TIFF_SSIZE_T=int64_t) files=() file
    for bits in 8 16 32 64; do
        types+=("TIFF_INT${bits}_T=int${bits}_t" "TIFF_UINT${bits}_T=uint${bits}_t")
    done
    fill libtiff/tiffconf.h.cmake.in "$work/tiffconf.h" "${types[@]}" HAVE_IEEEFP \
        {CCITT,JPEG,LZW,PACKBITS,ZIP,SUBIFD}_SUPPORT STRIPCHOP_DEFAULT \
        DEFAULT_EXTRASAMPLE_AS_ALPHA CHECK_JPEG_YCBCR_SUBSAMPLING
    fill libtiff/tif_config.h.cmake.in "$work/tif_config.h" SIZEOF_SIZE_T=8 ZSTD_SUPPORT \
        HAVE_{ASSERT,FCNTL,SYS_TYPES,UNISTD}_H STRIP_SIZE_DEFAULT=8192 TIFF_MAX_DIR_COUNT=1048576
    fill libtiff/tiffvers.h.cmake.in "$work/tiffvers.h" LIBTIFF_VERSION="$version" \
        LIBTIFF_RELEASE_DATE="$(<RELEASE-DATE)"
    for file in libtiff/tif_*.c; do
        [[ $file == */tif_win32.c ]] || files+=("$file")
    done
    archive tiff -- "${files[@]}"
    headers . libtiff/{tiff,tiffio}.h "$work"/tiff{conf,vers}.h
    package libtiff-4 '-ltiff -ljpeg -lzstd -lz'
    licence LICENSE.md
}

recipe_libwebp() {
    archive webp -- src/dec/*.c src/dsp/cpu.c \
        src/dsp/{alpha_processing,dec,filters,lossless,rescaler,upsampling,yuv}{,_sse2}.c \
        src/dsp/dec_clip_tables.c src/utils/{palette,utils}.c \
        src/utils/{bit_reader,color_cache,filters,huffman,quant_levels_dec}_utils.c \
        src/utils/{random,rescaler,thread}_utils.c
    headers webp src/webp/{decode,types}.h
    package libwebp -lwebp
    licence COPYING PATENTS
}

recipe_stb() {
    headers stb stb_image.h
    licence LICENSE
}

# Another version would simplify models to other triangles than Debian 12's build does.
recipe_meshoptimizer() {
    archive meshoptimizer -fno-exceptions -- \
        src/{allocator,indexcodec,simplifier,vertexcodec,vertexfilter}.cpp
    headers . src/meshoptimizer.h
    licence LICENSE.md
}

# Only its C library, which takes one header from Imath.
recipe_openexr() {
    local imath
    imath=$("$root/scripts/fetch-source" imath)
    fill "$imath/config/ImathConfig.h.in" "$work/ImathConfig.h" Imath_VERSION_MAJOR=3 \
        Imath_VERSION_MINOR=1
    fill cmake/OpenEXRConfig.h.in "$work/OpenEXRConfig.h" OpenEXR_VERSION_MAJOR="${numbers[0]}" \
        OpenEXR_VERSION_MINOR="${numbers[1]}" OpenEXR_VERSION_PATCH="${numbers[2]}"
    fill cmake/OpenEXRConfigInternal.h.in "$work/OpenEXRConfigInternal.h"
    fill cmake/IlmThreadConfig.h.in "$work/IlmThreadConfig.h" ILMTHREAD_THREADING_ENABLED
    archive OpenEXRCore -I"$imath/src/Imath" -DIMATH_HALF_NO_LOOKUP_TABLE -- \
        src/lib/OpenEXRCore/*.c
    headers . src/lib/OpenEXRCore/openexr*.h "$work/OpenEXRConfig.h"
    package OpenEXR '-lOpenEXRCore -lz'
    licence LICENSE.md "$imath/LICENSE.md"
}

# Only its decoder.
recipe_draco() {
    local files
    cd src || exit
    find draco -name '*.h' -exec cp --parents -t "$prefix/include" {} +
    printf '#define DRACO_%s_SUPPORTED\n' {MESH,POINT_CLOUD}_COMPRESSION NORMAL_ENCODING \
        {STANDARD,PREDICTIVE}_EDGEBREAKER BACKWARDS_COMPATIBILITY \
        >"$prefix/include/draco/draco_features.h"
    mapfile -t files < <(
        find draco/{attributes,compression,core,mesh,metadata,point_cloud} -name '*.cc' |
            grep -vE 'test|encode|encoding|builder|mesh_(are_eq|cleanup|features|spli|strip|utils)' |
            LC_ALL=C sort
    )
    archive draco -- "$(as_one draco.cc "${files[@]}")"
    package draco -ldraco
    licence ../LICENSE
}

# For Windows alone: HTTP and HTTPS, with the system's TLS and certificates.
recipe_curl() {
    archive curl -I"$PWD/include" -I"$PWD/lib" -D{BUILDING_LIBCURL,CURL_STATICLIB,HTTP_ONLY} \
        -DUSE_{IPV6,SCHANNEL,WINDOWS_SSPI} -DHAVE_{LIBZ,ZSTD} -D{,_}UNICODE -D_WIN32_WINNT=0x0A00 \
        -DCURL_DISABLE_{ALTSVC,AWS,COOKIES,DOH,FORM_API,HSTS,IPFS,MIME,NETRC,WEBSOCKETS} -- \
        "$(as_one curl.c lib/*.c lib/{curlx,vauth,vquic,vtls}/*.c)"
    headers curl include/curl/*.h
    package libcurl '-lcurl -lzstd -lz -lws2_32 -liphlpapi -lbcrypt -lcrypt32 -lsecur32' \
        -DCURL_STATICLIB
    licence COPYING
}

# For the unit tests on Windows alone, where they share one process.
recipe_check() {
    fill src/check.h.in "$work/check.h" CHECK_MINOR_VERSION="${numbers[1]}" \
        CHECK_MICRO_VERSION="${numbers[2]}"
    echo '#include <stdint.h>' >"$work/check_stdint.h"
    touch "$work/config.h"
    headers . "$work"/check{,_stdint}.h
    archive check -O0 -DHAVE_{DECL_STRDUP,GETPID,GETTIMEOFDAY,MALLOC,PTHREAD,REALLOC,SNPRINTF} \
        -DHAVE_{STDARG_H,STDINT_H,SYS_TIME_H,UNISTD_H,VSNPRINTF} -DENABLE_SUBUNIT=0 \
        -DDEFAULT_TIMEOUT=4 -Dtimer_t=int -- \
        "$(as_one check.c src/*.c lib/{getline,localtime_r,timer_create,timer_delete}.c)"
    package check '-lcheck -lpthread'
}
