#!/usr/bin/env bash
# Usage: train_default_model.sh DATA WORK. docs/model-card.md says what DATA holds.
# Run again after an interruption, it goes on from its last checkpoint.
set -euo pipefail
data=${1:?give the data folder: make model DATA=FOLDER}
work=${2:?give a folder to work in}
real=$work/real generated=$work/generated
# On a CPU, a process for each of two cores beats two threads. A GPU wants one, and loaders.
if nvidia-smi &>/dev/null; then processes=1 workers=8; else processes=2 workers=0; fi

# prepare FOLDER COMMAND...: the folder appears only once it is whole.
prepare() {
    [[ -d $1 ]] && return
    mkdir -p "$work"
    draft=$(mktemp -d "$work/unfinished.XXXX")
    python -m inconseg_ros.training.recipe "${@:2}" "$draft/sets"
    mv "$draft/sets" "$1"
    rmdir "$draft"
}

prepare "$real" complete "$data"
prepare "$generated" generate "$data" "$real"

# train NAME OPTION...
train() {
    [[ -d $work/$1 ]] || OMP_NUM_THREADS=1 torchrun --master-addr 127.0.0.1 \
        --nproc-per-node "$processes" -m inconseg_ros train --out "$work/$1" "${@:2}" \
        --batch-size $((16 / processes)) --crop 288 192 --workers "$workers" --checkpoint-every 200
}

train masks --architecture fast --steps 7000 --learning-rate 0.003 \
    "$generated/streets" --share 20 "$generated/montages" --share 25 "$generated/clutter" --share 5 \
    "$real/brazil" --share 17 "$real/damaged" --share 8 "$data/fan" --share 1 \
    "$real/pandaset" --share 11 "$real/coco" --share 10 \
    "$real/udacity" --share 2 "$real/comma10k" --share 1

train towns --model "$work/masks" --steps 800 --learning-rate 0.001 \
    "$generated/towns" --share 12 "$generated/frontages" --share 28 "$generated/streets" --share 5 \
    "$generated/montages" --share 12 "$generated/clutter" --share 4 \
    "$real/brazil" --share 16 "$real/damaged" --share 11 "$data/fan" --share 1 \
    "$real/pandaset" --share 8 "$real/coco" --share 1 \
    "$real/udacity" --share 1 "$real/comma10k" --share 1

prepare "$work/blended" blend "$work/towns" 0.3

train boxes --model "$work/blended" --steps 0 --detector-steps 1800 \
    "$generated/towns" --share 12 "$generated/frontages" --share 6 \
    "$generated/montages" --share 17 "$generated/queues" --share 6 \
    "$real/brazil" --share 32 "$real/damaged" --share 8 "$real/pandaset" --share 15 \
    "$real/udacity" --share 3 "$real/comma10k" --share 1

prepare "$work/packed" pack "$work/boxes"

inconseg quantize --model "$work/packed" --out "$work/fast" \
    "$data/brazil" "$data/pandaset" "$data/coco" "$data/udacity"
