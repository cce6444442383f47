#!/usr/bin/env bash
# Trains erg-2025.model. $LOCUTE is the program, and $LOCUTE_DATA holds the ERG, its treebanks and the text.
# The search goes on from the present model, so each run refines its weights for the search's steps.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

xzcat "$LOCUTE_DATA"/text/*.txt.xz |
    "$LOCUTE" lm train --order 3 --max-words 50000 --max-ngrams 1000000 --quantize 8 -o "$work/lm"

"$LOCUTE" treebank -g "$LOCUTE_DATA/erg-2025/ace/config.tdl" \
    "$LOCUTE_DATA"/redwoods/{{tg,ps,hike}#train,vm6,vm13,vm31,ecoc,ecos,rtc000,rtc001,scm,ws2{01..11},wsj0{0..5}} \
    -n 16 --effort 250 --features "default own-lm register" --lm "$work/lm" -o "$work/treebank"

"$LOCUTE" train "$work/treebank" --variance 0.0625 --margin 4 --min-relevance 3 --tolerance 0.001 \
    --no-names -o "${1:-$(dirname "$0")/erg-2025.model}"
