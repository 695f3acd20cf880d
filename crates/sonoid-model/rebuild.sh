#!/usr/bin/env bash
# Rebuilds the embedded model by the steps that any user's own model takes.
# Usage: rebuild.sh CORPUS, where CORPUS is laid out as docs/accuracy.md says.
set -euo pipefail

corpus=$(realpath "${1:?usage: rebuild.sh CORPUS}")
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
gallery=$work/model.sonoid
sonoid() { cargo run --quiet --release -p sonoid-cli -- "$@"; }

# Both test sets calibrate. The strangers are left out, so that they can check the result.
mapfile -t speakers < <(ls "$corpus/enroll")
for speaker in "${speakers[@]}"; do
    mkdir -p "$work/fresh/$speaker"
    ln -s "$corpus/test-same/$speaker" "$work/fresh/$speaker/same"
    ln -s "$corpus/test-cross/$speaker" "$work/fresh/$speaker/cross"
done

sonoid train "$gallery" "$corpus/background" --noise "$corpus/noise-train"
sonoid enroll "$gallery" "$corpus/enroll" >/dev/null
sonoid calibrate "$gallery" "$work/fresh"
sonoid remove "$gallery" "${speakers[@]}" >/dev/null
install -m 644 "$gallery" robust.sonoid
