# shellcheck shell=bash
# What `run` and `release` share.

set -euo pipefail
cd "$(dirname "$0")/.."
project=$PWD
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2> /dev/null; rm -rf "$scratch"' EXIT

# Nothing is built twice here.
export CARGO_INCREMENTAL=0

step() { printf '\n== %s (at %d s)\n' "$*" "$SECONDS"; }

# Installs Debian packages, unless they are all there.
need() {
    if ! dpkg -s "$@" > /dev/null 2>&1; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" > /dev/null
    fi
}

# Solves both examples with an installed binary, from an empty folder.
check_installed() (
    cd "$(mktemp -d -p "$scratch")"
    diff <("$1" beam --quiet "$project/data/beam-example.txt") <(printf '46\n51\n')
    diff <("$1" seats --quiet "$project/data/seats-example.txt") <(printf '37\n26\n')
)
