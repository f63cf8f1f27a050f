#!/usr/bin/env bash
# Runs both puzzles, on every engine, under many caps on memory. Each run must give the right answers, or exit with 1
# and whole messages; and a batch must go on to its small grid. Prints the runs that do not, and a tally.
#
# Usage: benches/caps.sh [BINARY [RUNS [SEED]]]
set -euo pipefail
binary=$(realpath "${1:-$(dirname "$0")/../target/release/gridsolve}")
runs=${2:-360}
RANDOM=${3:-1}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Each recipe with the engines that solve it in a moment. `trace` would take minutes on a large random grid.
recipes=(
    'beam --size 3000' 'beam --size 2000 --density 0.6' 'beam --size 2000 --pattern fork'
    'beam --size 4000 --pattern mirrors' 'beam --size 300' 'beam --size 200000x5'
    'seats --size 3000' 'seats --size 1500 --density 0.3' 'seats --size 1500 --pattern mixed' 'seats --size 5x200000'
)
engines=(
    'auto graph' 'auto graph' 'auto graph'
    'auto trace' 'trace' 'auto trace graph'
    'auto csr bits' 'auto csr bits' 'auto csr bits' 'auto csr bits'
)
thread_counts=(1 2 2 3 4 8 16)

# The answers in JSON lines, without what may differ between runs.
answers() { grep -oE '"(energized|occupied|generation)":[0-9]+' || true; }

for index in "${!recipes[@]}"; do
    read -ra recipe <<< "${recipes[index]}"
    "$binary" generate "${recipe[@]}" -o "$index.txt"
    "$binary" generate "${recipe[0]}" --size 10 -o "small-$index.txt"
    "$binary" "${recipe[0]}" "$index.txt" "small-$index.txt" --json | answers > "$index.answers"
done

# Prints how the run in `out`, `err` and `code` ended.
verdict() {
    if ((code == 0)); then
        if answers < out | cmp -s - "$index.answers"; then echo solved; else echo 'FAULT: a wrong answer'; fi
    elif ((code != 1)); then
        echo "FAULT: exit code $code"
    elif [[ $(wc -l < err) != 1 || -n $(tail -c 1 err) ]] || ! grep -qE '^gridsolve: .*(memory|--threads)' err; then
        echo 'FAULT: not one whole message'
    elif grep -q 'cannot start' err; then
        echo 'refused the threads'
    elif [[ $(wc -l < out) == 2 ]] && head -n 1 out | grep -q out-of-memory && tail -n 1 out | grep -q part2; then
        echo 'refused the large grid, and went on'
    else
        echo 'FAULT: the batch did not go on'
    fi
}

for ((run = 0; run < runs; run++)); do
    index=$((run % ${#recipes[@]}))
    puzzle=${recipes[index]%% *}
    read -ra names <<< "${engines[index]}"
    options=(--engine "${names[run / ${#recipes[@]} % ${#names[@]}]}" -j "${thread_counts[RANDOM % ${#thread_counts[@]}]}")
    if ((RANDOM % 4 == 0)); then options+=(--no-mmap); fi
    # From 10 MB up, mostly below 50.
    kibibytes=$((10240 + RANDOM + (RANDOM % 4 == 0 ? 4 * RANDOM : RANDOM / 4)))
    if ((RANDOM % 3 == 0)); then cap=--data; else cap=--as; fi
    code=0
    timeout --foreground 120 prlimit "$cap=$((kibibytes * 1024))" \
        "$binary" "$puzzle" "$index.txt" "small-$index.txt" --json "${options[@]}" > out 2> err || code=$?
    ending=$(verdict)
    echo "$ending" >> endings
    if [[ $ending == FAULT* ]]; then
        echo "$ending: ${recipes[index]}, ${options[*]}, $cap $kibibytes KiB: $(head -c 200 err)"
    fi
done

sort endings | uniq -c
! grep -q FAULT endings
