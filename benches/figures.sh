#!/usr/bin/env bash
# Prints the tables of docs/performance.md. Needs Linux, GNU time, and 1 GB of room in TMPDIR.
#
#     benches/figures.sh sizes|kinds
#
# GRIDSOLVE names the binary.
set -euo pipefail
export LC_ALL=C
gridsolve=${GRIDSOLVE:-$(dirname "$0")/../target/release/gridsolve}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
grid=$scratch/grid.txt

row() { printf '| %s ' "$@"; echo '|'; }

heading() { row "$@"; row "${@/*/---}"; }

# The least milliseconds that a command takes, of up to 15 runs in a second and no fewer than 3.
best() {
    local least=$((1 << 62)) total=0 runs began took
    for ((runs = 0; runs < 3 || runs < 15 && total < 1000000; runs++)); do
        began=${EPOCHREALTIME/./}
        "$@" > /dev/null
        took=$((${EPOCHREALTIME/./} - began))
        least=$((took < least ? took : least)) total=$((total + took))
    done
    printf '%d.%d' $((least / 1000)) $((least % 1000 / 100))
}

# A command's peak resident megabytes, the mapped file included.
peak() {
    env time --format %M --output "$scratch/peak" "$@" > /dev/null
    echo $(($(< "$scratch/peak") * 1024 / 1000000))
}

sizes() {
    local puzzle side solve
    heading Puzzle Side '1 thread, ms' 'All threads, ms' MB 'MB on 64 threads'
    for puzzle in beam seats; do
        for side in 100 1000 4000 10000 32000; do
            "$gridsolve" generate "$puzzle" --size "$side" --output "$grid"
            solve=("$gridsolve" "$puzzle" "$grid")
            row "$puzzle" "$side" "$(best "${solve[@]}" -j 1)" "$(best "${solve[@]}")" \
                "$(peak "${solve[@]}")" "$(peak "${solve[@]}" -j 64)"
        done
    done
}

# One row of `kinds`: the puzzle, its size, and more arguments for `generate`.
kind() {
    local puzzle=$1 size=$2 plain memory
    shift 2
    "$gridsolve" generate "$puzzle" --size "$size" "$@" --output "$grid"
    plain=$(best "$gridsolve" "$puzzle" "$grid") memory=$(peak "$gridsolve" "$puzzle" "$grid")
    "$gridsolve" generate "$puzzle" --size "${size#*x}x${size%x*}" "$@" --transpose --output "$grid"
    row "$puzzle" "$size" "\`${*//|/\\|}\`" "$plain" "$(best "$gridsolve" "$puzzle" "$grid")" "$memory"
}

kinds() {
    local each
    heading Puzzle Size Grid ms 'Transposed, ms' MB
    for each in 0 0.005 0.1 0.6; do kind beam 4000 --density "$each"; done
    for each in mirrors splitters; do kind beam 4000 --pattern "$each" --density 1; done
    for each in path stairs loops fan fork; do kind beam 4000 --pattern "$each"; done
    kind beam 4000 --tiles '/|' --density 1
    kind beam 10000000x1 --pattern dashes
    for each in 0 0.1 0.5 0.84 1; do kind seats 4000 --density "$each"; done
    for each in mixed corridor rooms aisles far; do kind seats 4000 --pattern "$each"; done
    kind seats 10000000x1 --density 0.84
}

case ${1:-} in
    sizes) sizes ;;
    kinds) kinds ;;
    *) echo "usage: $0 sizes|kinds" >&2; exit 2 ;;
esac
