#!/usr/bin/env bash
# Prints a table of both parts of a grid on 1, 2 and 4 ranks of one thread. Needs Linux and GNU time.
#
#     benches/ranks.sh beam|seats FILE|RECIPE...
#
# GRIDSOLVE names a binary with the feature `mpi`, and MPIRUN its launcher.
set -euo pipefail
export LC_ALL=C
gridsolve=${GRIDSOLVE:-$(dirname "$0")/../target/release/gridsolve}
read -ra mpirun <<< "${MPIRUN:-mpirun --oversubscribe --bind-to none}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
puzzle=$1
rank_counts=(1 2 4)

# Runs a job. Leaves its JSON in `out`, its times in `err`, and each rank's peak resident KiB in `peaks`.
job() {
    local ranks=$1
    shift
    rm -f "$scratch/peaks"
    "${mpirun[@]}" -n "$ranks" env time --format %M --append --output "$scratch/peaks" \
        "$gridsolve" "$@" --mpi --threads 1 --json --time > "$scratch/out" 2> "$scratch/err" < /dev/null ||
        { cat "$scratch/err" >&2; exit 1; }
}

largest_peak() { sort -n "$scratch/peaks" | tail -n 1; }

# The rank counts take turns, so that a slow spell of the machine hits them all alike.
for ((round = 0; round < ${ROUNDS:-5}; round++)); do
    for ranks in "${rank_counts[@]}"; do
        job "$ranks" "$@"
        sed -E 's/.*"seconds":\{"read":([^,]*),"solve":([^}]*)\}.*/\1 \2/' "$scratch/out" |
            awk '{ print 1000 * ($1 + $2) }' >> "$scratch/$ranks.ms"
        largest_peak > "$scratch/$ranks.peak"
        sed -n 's/.* sent //p' "$scratch/err" > "$scratch/$ranks.traffic"
    done
done

echo '| Ranks | Read and solve, ms | Start-up, MB | Beyond it, MB | Traffic |'
echo '| --- | --- | --- | --- | --- |'
for ranks in "${rank_counts[@]}"; do
    job "$ranks" "$puzzle" --size 1
    median=$(sort -g "$scratch/$ranks.ms" | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }')
    start_up=$(largest_peak)
    beyond=$(($(< "$scratch/$ranks.peak") - start_up))
    printf '| %d | %.0f | %d | %d | %s |\n' "$ranks" "$median" $((start_up * 1024 / 1000000)) \
        $((beyond * 1024 / 1000000)) "$(< "$scratch/$ranks.traffic")"
done
