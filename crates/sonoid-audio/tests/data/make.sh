#!/bin/sh
# Makes the compressed test files with ffmpeg. Each holds 2.5 s of the sweep in ../it/support.rs.
set -eu
cd "$(dirname "$0")"

sweep='0.4*sin(2*PI*(200*t+100*t*t))'
encode() {
    name=$1 channels=$2 rate=$3
    shift 3
    ffmpeg -nostdin -v error -y -f lavfi -i "aevalsrc=$channels:s=$rate:d=2.5" \
        "$@" -fflags +bitexact -flags:a +bitexact "$name"
}

encode sweep.flac "$sweep" 8000 -sample_fmt s16 -metadata_header_padding 16
encode sweep.aiff "$sweep" 8000 -c:a pcm_s8
encode mu-law.caf "$sweep" 8000 -c:a pcm_mulaw
encode ima-adpcm.wav "$sweep" 8000 -c:a adpcm_ima_wav -block_size 256
encode sweep.mp3 "$sweep" 16000 -b:a 24k
encode sweep.aac "$sweep" 16000 -b:a 32k -aac_coder fast -aac_pns 0
encode aac.m4a "$sweep" 16000 -b:a 32k -aac_coder fast -aac_pns 0
encode vorbis.ogg "$sweep|-$sweep" 16000 -c:a libvorbis -page_duration 500000
encode silk.opus "$sweep" 16000 -c:a libopus -b:a 16k -application voip -page_duration 500000
encode centre-5.1.opus "0|0|$sweep|0|0|0:c=5.1" 48000 -c:a libopus -b:a 128k -application lowdelay
encode celt.webm "$sweep|$sweep" 48000 -c:a libopus -b:a 32k -application lowdelay
encode - "$sweep" 48000 -c:a libopus -b:a 24k -f webm | cat >unknown-length.webm
encode vorbis.webm "$sweep" 8000 -c:a libvorbis -q:a 0 -cluster_time_limit 500
encode alac.caf "$sweep" 8000 -c:a alac -sample_fmt s16p
encode fragments.m4a "$sweep" 16000 -b:a 16k -aac_coder fast -aac_pns 0 \
    -movflags empty_moov -frag_duration 500000

# The timestamps jump by 10 s after each second.
pauses="asetnsamples=160,asetpts=PTS+floor(T)*10/TB"
encode gaps.webm "$sweep" 16000 -af "$pauses" -c:a libopus -b:a 8k
encode gaps.opus "$sweep" 16000 -af "$pauses" -c:a libopus -b:a 8k

# Three seconds of video come before the sound. The second audio track is the default, and the first
# is silent.
film() {
    ffmpeg -nostdin -v error -y -f lavfi -i color=s=16x16:r=1:d=6 -f lavfi -i anullsrc=r=16000:cl=mono:d=1 \
        -itsoffset 3 -f lavfi -i "aevalsrc=$sweep:s=16000:d=2.5" -map 0 -map 1 -map 2 -c:v mpeg4 \
        -disposition:a:0 0 -disposition:a:1 default -fflags +bitexact -flags +bitexact "$@"
}
film -b:a 16k -movflags faststart film.mp4
film -c:a libopus -b:a 8k film.mkv
