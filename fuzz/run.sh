#!/usr/bin/env bash
# Fuzzes the named targets, or all of them, for ten minutes each: fuzz/run.sh [TARGET...]
# Needs cargo-fuzz. FUZZ_SECONDS sets another time.
set -euo pipefail
cd "$(dirname "$0")"

# Debug assertions and overflow checks stay on. A sanitizer has little to find in safe Rust, and
# tracing comparisons slows numerical loops down, so both are off.
build=(--sanitizer none --no-trace-compares --codegen-units 16)
limits=(-max_total_time="${FUZZ_SECONDS:-600}" -timeout=30 -rss_limit_mb=1024 -max_len=512 -len_control=0)

for target in ${*:-$(cargo fuzz list)}; do
    dictionary=()
    [[ -f $target.dict ]] && dictionary=(-dict="$target.dict")
    cargo fuzz run "${build[@]}" "$target" -- "${limits[@]}" "${dictionary[@]}" -print_final_stats=1
done
