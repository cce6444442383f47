#!/usr/bin/env bash
# Trains english-trees.model. $LOCUTE is the program, and $LOCUTE_DATA holds the corpora.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

xzcat "$LOCUTE_DATA"/text/*.txt.xz |
    "$LOCUTE" lm train --order 3 --max-words 30000 --max-ngrams 350000 --quantize 8 -o "$work/lm"

# The two releases annotate lemmas and features differently, and input comes in both styles. The
# later one makes "don't" a multiword token; it becomes two tokens with no space, as in the earlier.
zcat "$LOCUTE_DATA/ud/en_ewt/train.conllu.gz" | awk -F '\t' -v OFS='\t' '
    $1 ~ /^[0-9]+-/ { split($1, range, "-"); last = range[2]; misc = $10; next }
    NF == 10 && $1 !~ /\./ && last { $10 = $1 < last ? "SpaceAfter=No" : misc; if ($1 == last) last = 0 }
    { print }' >"$work/later.conllu"

"$LOCUTE" train "$LOCUTE_DATA/ud/en_ewt_2.3/train.conllu.gz" "$work/later.conllu" \
    --lm "$work/lm" --networks 1 --epochs 12 -o "${1:-$(dirname "$0")/english-trees.model}"
