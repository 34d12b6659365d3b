#!/bin/sh
# Fails if the daemon, the command line or libspinifex includes a system's own header outside
# src/platform, or asks there which system it is built for.
#
# Usage: headers.sh SOURCE_FOLDER
set -eu
cd "$1"

# Those of POSIX, Linux, macOS and Windows that ISO C lacks. <strings.h> is left out: it only
# compares text, and every target has it. libuv's brings in Windows', so it is taken through
# platform/libuv.h.
headers='(arpa|linux|mach|mach-o|net|netinet|sys)/.*|aio|alloca|conio|direct|dirent|dlfcn|endian'
headers="$headers|err|execinfo|fcntl|fnmatch|fts|ftw|glob|grp|iconv|ifaddrs|io|langinfo|libgen"
headers="$headers|malloc|mqueue|netdb|poll|process|pthread|pty|pwd|regex|sched|semaphore|spawn"
headers="$headers|syslog|termios|threads|ucontext|unistd|utime|utmpx?|uv|win.*|wordexp|ws2.*"
macros='_WIN(32|64)|__(APPLE|GLIBC|MINGW32|linux|unix|wasi)__|_(GNU|DEFAULT|DARWIN_C)_SOURCE'

lines=$(grep -rnE --include='*.[ch]' "^ *# *(include *<($headers)\.h>|.*($macros))" \
    src clients/c clients/cli)
# The single file's prologue sets what a build system would.
if echo "$lines" | grep -v -e '^src/platform/' -e '^clients/c/single_file/prologue.h'; then
    echo 'Those lines belong in src/platform. Call it, or libuv for threads and locks.'
    exit 1
fi
