#!/usr/bin/env bash
# Trains the two parse models. $LOCUTE is the program, and $LOCUTE_DATA holds the ERG and its treebanks.
set -euo pipefail
models=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

"$LOCUTE" treebank --parses "$models/../english/corpus/profile" --exact -o "$work/english"
"$LOCUTE" train "$work/english" --without net --no-names -o "$models/english-parse.model" \
    --metadata "credit=Trained on the corpus of Locute's English grammar, whose readings are model-labelled"

"$LOCUTE" treebank --parses -g "$LOCUTE_DATA/erg-2025/ace/config.tdl" \
    "$LOCUTE_DATA"/redwoods/{{tg,ps,hike}#train,vm6,vm13,vm31,ecoc,ecos,rtc000,rtc001,scm,ws2{01..11},wsj0{0..5}} \
    --sample 10000 --max-tokens 30 -n 24 --effort 100 -o "$work/erg"
"$LOCUTE" train "$work/erg" --variance 0.15 --max-features 240000 --selection relevance --tolerance 0.0001 \
    --no-names -o "$models/erg-2025-parse.model" \
    --metadata "credit=Trained on the Redwoods treebank, published with the English Resource Grammar 2025 (DELPH-IN)"
