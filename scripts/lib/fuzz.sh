# shellcheck shell=bash
# shellcheck disable=SC2154 # root is from common.sh
# Builds the targets of tests/fuzz with libFuzzer, and runs them.

# Each target, with the inputs of its short run.
fuzz_targets=(
    biomes:2000 bodies:1500 buffers:8000 glb:8000 images:15000 objects:8000 packs:2000
    match:1500 parameters:15000 requests:5000 source:5000 wind:3000
)

# build_fuzzers FOLDER OPTIMIZATION UNTRACED NAME...
build_fuzzers() {
    local flags="-fsanitize=fuzzer-no-link -fno-sanitize-coverage=$3"
    flags+=' -fno-sanitize-recover=all -gline-tables-only'
    local compiler=clang names=("${@:4}")
    if has_command ccache; then
        compiler='ccache clang'
    fi
    CC=$compiler targets=${names[*]/#/tests/fuzz/fuzz-} build "$1" -Dbuildtype=plain \
        -Doptimization="$2" -Dlibfuzzer=true -Dtests=disabled -Dweb=disabled -Ddraco=disabled \
        -Db_sanitize=address,undefined -Db_lundef=false -Dc_args="$flags" \
        -Dc_link_args=-fsanitize=fuzzer-no-link "$(werror_option)"
}

# fuzz FOLDER NAME RUNS: works in build/FOLDER/runs/NAME, where a fault's input is left.
fuzz() (
    local work=$root/build/$1/runs/$2 name=$2 options
    rm -rf "$work/seeds"
    node "$root/tests/fuzz/seeds/make.js" "$name" "$work" || return
    cd "$work" || return
    if [[ -d $root/tests/fuzz/cases/$name ]]; then
        cp "$root/tests/fuzz/cases/$name"/* seeds
    fi
    if [[ ${SPINIFEX_LONG-} == 1 ]]; then
        mkdir -p corpus
        options=(-max_total_time=600 corpus seeds)
    else
        # Nothing may steer it that differs between runs: addresses, which comparisons give away,
        # the CPU's instructions, or the order in which a folder is listed.
        export SPINIFEX_SIMD=off LC_ALL=C
        options=(-seed=1 -runs="$3" -use_cmp=0 -reload=0 -seed_inputs="$(printf '%s,' seeds/*)")
    fi
    if ! "../../tests/fuzz/fuzz-$name" -dict=dictionary -len_control=50 -mutate_depth=3 \
        -timeout=300 -malloc_limit_mb=512 "${options[@]}" 2>log; then
        grep -av '^#[0-9]' log >&2
        die "fuzz $name: FAILED. Its input and log are in $work."
    fi
    say "fuzz $name: $(sed -nE 's/^#([0-9]+)\s+DONE +cov: ([0-9]+).*/\1 inputs, \2 edges/p' log)"
)

# Runs each target on its seeds alone, which takes no build of its own.
test_seeds() {
    local name work
    build_sanitized
    for name in "${fuzz_targets[@]%:*}"; do
        work=$root/build/fuzz-seeds/$name
        rm -rf "$work"
        node "$root/tests/fuzz/seeds/make.js" "$name" "$work"
        "$root/build/sanitize/tests/fuzz/fuzz-$name" "$work/seeds" >"$work/log" 2>&1 ||
            die "$(tail -n 40 "$work/log")"
    done
}

# test_fuzz [NAME...]
test_fuzz() {
    local known=("${fuzz_targets[@]%:*}") name target folder=fuzz status=0
    (($#)) || set -- "${known[@]}"
    for name; do
        [[ " ${known[*]} " == *" $name "* ]] ||
            die "There is no fuzz target $name. Known: ${known[*]}."
    done
    install_node_modules
    if [[ ${SPINIFEX_LONG-} == 1 ]]; then
        folder=fuzz-long
        build_fuzzers "$folder" 1 stack-depth "$@"
    else
        # Compiling is most of a short run.
        build_fuzzers "$folder" 0 stack-depth,trace-cmp "$@"
    fi
    for target in "${fuzz_targets[@]}"; do
        if [[ " $* " == *" ${target%:*} "* ]]; then
            fuzz "$folder" "${target%:*}" "${target#*:}" || status=1
        fi
    done
    return "$status"
}
