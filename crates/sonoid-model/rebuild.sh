#!/usr/bin/env bash
# Rebuilds the embedded model by the steps that any user's own model takes. It needs ffmpeg.
#
# Usage: rebuild.sh [--vad EXTRA] MATERIAL CORPUS FIELD
#
# MATERIAL holds speech/SPEAKER/, noise/, music/ and rooms/, as CREDITS.md lists them. CORPUS and
# FIELD are laid out as docs/accuracy.md says. --vad first trains the voice detector too, on
# MATERIAL and on EXTRA, which holds the rest of what its own CREDITS.md lists.
set -euo pipefail

crate=$(dirname "$(realpath "$0")")
extra=
if [[ ${1-} == --vad ]]; then
    extra=$2
    shift 2
fi
usage="usage: rebuild.sh [--vad EXTRA] MATERIAL CORPUS FIELD"
material=$(realpath "${1:?$usage}")
corpus=$(realpath "${2:?$usage}")
field=$(realpath "${3:?$usage}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
gallery=$work/model.sonoid
settings=(--noise "$material/noise" --noise "$material/music" --rooms "$material/rooms")
sonoid() { cargo run --quiet --release --manifest-path "$crate/../sonoid-cli/Cargo.toml" -- "$@"; }

# Every tenth recording of a sentence also goes through a real codec.
add_codecs() {
    local codecs=(
        "-ar 8000 -c:a libgsm -f gsm" "-c:a libopus -b:a 12k -f ogg" "-ar 16000 -c:a libmp3lame -b:a 24k -f mp3"
        "-ar 8000 -c:a libspeex -b:a 8k -f ogg" "-c:a libopus -b:a 20k -f ogg" "-c:a aac -b:a 20k -f adts"
    )
    local count=0 file codec
    cp -rs "$material/speech" "$work/speech"
    while read -r file; do
        read -ra codec <<<"${codecs[count++ % ${#codecs[@]}]}"
        ffmpeg -nostdin -v error -i "$file" "${codec[@]}" - |
            ffmpeg -v error -f "${codec[-1]/adts/aac}" -i - -sample_fmt s16 "${file%.*}-coded.flac"
    done < <(find -L "$work/speech" -type f -size +40k | LC_ALL=C sort | awk 'NR % 10 == 0')
}

# add_set NAME ENROLMENT TEST...: one corpus to calibrate on, with names that no other has.
add_set() {
    local name=$1 enrollment=$2 speaker test
    shift 2
    for speaker in "$enrollment"/*; do
        speaker=${speaker##*/}
        mkdir -p "$work/enroll" "$work/fresh/$name/$name-$speaker"
        ln -s "$enrollment/$speaker" "$work/enroll/$name-$speaker"
        for test in "$@"; do
            ln -s "$test/$speaker" "$work/fresh/$name/$name-$speaker/${test##*/}"
        done
    done
}

if [[ $extra ]]; then
    python3 "$crate/../sonoid-vad/train.py" "$material" "$extra"
fi
add_codecs
sonoid train "$gallery" "$work/speech" "${settings[@]}"

add_set audiobooks "$corpus/enroll" "$corpus/test-same" "$corpus/test-cross"
for set in "$field"/people/*; do
    add_set "${set##*/}" "$set/enroll" "$set/test"
done
sonoid enroll "$gallery" "$work/enroll" >/dev/null
sonoid calibrate "$gallery" "$work"/fresh/* "${settings[@]}"
mapfile -t speakers < <(ls "$work/enroll")
sonoid remove "$gallery" "${speakers[@]}" >/dev/null
install -m 644 "$gallery" "$crate/robust.sonoid"
