#!/usr/bin/env bash
# Installs the peers in a folder, builds their drivers and writes the inputs.
# Needs Linux, micromamba, python3 (3.11 or later), g++ and cargo.
set -euo pipefail

source=$(dirname "$(realpath "$0")")
peers=$(realpath -m "${1:?usage: setup.sh FOLDER}")
mkdir -p "$peers/bin"

# conda-forge's faiss has a current OpenBLAS; the wheel's is slower on recent processors.
[ -d "$peers/conda" ] || micromamba create --yes --channel conda-forge --prefix "$peers/conda" \
    python=3.11 openblas 'libblas=*=*openblas' 'kaldi=5.5.1172=cpu*' faiss-cpu=1.10
[ -d "$peers/venv" ] || python3 -m venv "$peers/venv"
"$peers/venv/bin/pip" install --quiet jax==0.10.2 numpy==2.4.6 scikit-learn==1.9.1 scipy==1.17.1

g++ -std=c++17 -O3 -march=native -DNDEBUG -DHAVE_OPENBLAS -DOPENFST_VER=10804 \
    -isystem "$peers/conda/include" -isystem "$peers/conda/include/kaldi" \
    "$source/kaldi.cpp" -o "$peers/bin/kaldi" \
    -L"$peers/conda/lib" -Wl,-rpath,"$peers/conda/lib" -lkaldi-{gmm,matrix,base} -lopenblas

RUSTFLAGS="-C target-cpu=native" cargo install --quiet --locked --path "$source/mel_spec" \
    --root "$peers" --target-dir "$peers/target"

"$peers/venv/bin/python" -B "$source/inputs.py" "$peers/data"
