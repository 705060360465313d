#!/usr/bin/env bash
# Usage: train_default_model.sh DATA WORK. docs/model-card.md says what DATA holds.
set -euo pipefail
data=${1:?give the data folder: make model DATA=FOLDER}
work=${2:?give a new folder to work in}

python -m inconseg_ros.training.recipe "$data" "$work"

inconseg train --architecture fast --out "$work/masks" \
    "$work/streets" --share 20 "$work/montages" --share 21 "$work/clutter" --share 7 \
    "$data/brazil" --share 27 "$data/fan" --share 1 "$work/pandaset" --share 12 \
    "$work/coco" --share 9 "$work/udacity" --share 2 "$work/comma10k" --share 1 \
    --steps 8200 --batch-size 8 --crop 256 160 --learning-rate 0.003

inconseg train --model "$work/masks" --out "$work/fast" \
    "$work/streets" --share 18 "$work/montages" --share 17 "$work/queues" --share 6 \
    "$data/brazil" --share 38 "$work/pandaset" --share 16 \
    "$work/udacity" --share 4 "$work/comma10k" --share 1 \
    --steps 0 --detector-steps 2600 --batch-size 4 --crop 320 192

inconseg quantize --model "$work/fast" --out "$work/fast" --overwrite \
    "$work/streets" "$work/montages" "$data/brazil" "$work/pandaset"
