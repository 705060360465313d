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

[[ -d $work/masks ]] || OMP_NUM_THREADS=1 torchrun --master-addr 127.0.0.1 \
    --nproc-per-node "$processes" -m inconseg_ros train --architecture fast --out "$work/masks" \
    "$generated/streets" --share 20 "$generated/montages" --share 25 "$generated/clutter" --share 5 \
    "$real/brazil" --share 17 "$real/damaged" --share 8 "$data/fan" --share 1 \
    "$real/pandaset" --share 11 "$real/coco" --share 10 \
    "$real/udacity" --share 2 "$real/comma10k" --share 1 \
    --steps 10000 --batch-size $((16 / processes)) --crop 288 192 --learning-rate 0.003 \
    --workers "$workers" --checkpoint-every 500

[[ -d $work/boxes ]] || inconseg train --model "$work/masks" --out "$work/boxes" \
    "$generated/streets" --share 18 "$generated/montages" --share 17 "$generated/queues" --share 6 \
    "$real/brazil" --share 38 "$real/pandaset" --share 16 \
    "$real/udacity" --share 4 "$real/comma10k" --share 1 \
    --steps 0 --detector-steps 2600 --batch-size 4 --crop 320 192

inconseg quantize --model "$work/boxes" --out "$work/fast" \
    "$generated/streets" "$generated/montages" "$real/brazil" "$real/pandaset"
