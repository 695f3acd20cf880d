#!/usr/bin/env bash
# Fuzzes the named targets, or all of them, for ten minutes of processor time each:
#     fuzz/run.sh [TARGET...]
# Needs cargo-fuzz. FUZZ_SECONDS sets another time.
set -euo pipefail
cd "$(dirname "$0")"

# Debug assertions and overflow checks stay on. A sanitizer has little to find in safe Rust, and
# tracing comparisons slows numerical loops down, so both are off.
build=(--sanitizer none --no-trace-compares --codegen-units 16)
host=$(rustc -vV | sed -n 's/^host: //p')
TIMEFORMAT=%0U

for target in ${*:-$(cargo fuzz list)}; do
    cargo fuzz build "${build[@]}" "$target"
    mkdir -p "corpus/$target" "artifacts/$target"
    options=(-timeout=30 -rss_limit_mb=1024 -len_control=0 -artifact_prefix="artifacts/$target/" "corpus/$target")
    [[ -f $target.dict ]] && options+=(-dict="$target.dict")
    if [[ $target == containers ]]; then
        options+=(-max_len=16384 ../crates/sonoid-audio/tests/data)
    else
        options+=(-max_len=512)
    fi

    # The fuzzer counts the time on the clock, so on a busy machine it is run again for the rest.
    left=${FUZZ_SECONDS:-600}
    while ((left > 0)); do
        fuzzer=("${CARGO_TARGET_DIR:-target}/$host/release/$target" -max_total_time=$((left < 20 ? 20 : left)))
        { used=$({ time "${fuzzer[@]}" "${options[@]}" -print_final_stats=1 2>&3; } 2>&1); } 3>&2
        left=$((left - used))
        echo "$target: $used s of processor time"
    done
done
