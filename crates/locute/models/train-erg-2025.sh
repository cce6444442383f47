#!/usr/bin/env bash
# Trains erg-2025.model. $LOCUTE is the program, and $LOCUTE_DATA holds the ERG, its treebanks and the text.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
tourist=("$LOCUTE_DATA"/redwoods/{tg,ps,hike}#train)
all=("${tourist[@]}" "$LOCUTE_DATA"/redwoods/{vm6,vm13,vm31,ecoc,ecos,rtc000,rtc001,scm,ws2{01..11},wsj0{0..5}})
treebank() { "$LOCUTE" treebank -g "$LOCUTE_DATA/erg-2025/ace/config.tdl" "$@"; }

# The second round's lists hold the mistakes of a trained ranker.
treebank "${all[@]}" -m none -n 16 --effort 250 -o "$work/first"
"$LOCUTE" train "$work/first" --variance 0.25 -o "$work/draft"
treebank "${all[@]}" -m "$work/draft" -n 16 --effort 250 -o "$work/second"

# Only an exact search offers the fronted and inverted sentences that --all must rank low.
treebank "${all[@]}" -m "$work/draft" -n 16 --exact --max-words 14 --max-memory 12 --shard 1/4 -o "$work/exact"
for structure in kept open; do
    treebank "${tourist[@]}" -m none -n 200 --exact --strict --roots root_gen --max-words 15 --max-memory 12 \
        --information-structure "$structure" -o "$work/$structure"
done

xzcat "$LOCUTE_DATA"/text/*.txt.xz |
    "$LOCUTE" lm train --order 3 --max-words 50000 --max-ngrams 1000000 --quantize 8 -o "$work/lm"

# The search's steps come from the treebank that is named first. The exact lists count twice.
treebank "$work"/{second,first,exact,exact,kept,kept,open,open} -m none \
    --features "default own-lm register net" --lm "$work/lm" -o "$work/lists"
"$LOCUTE" train "$work/lists" --variance 0.02 --margin 4 --min-relevance 9 --tolerance 0.0005 --no-names \
    --metadata "credit=Trained on the Redwoods treebank, published with the English Resource Grammar 2025 (DELPH-IN), and on open text; CC BY-SA 4.0" \
    -o "${1:-$(dirname "$0")/erg-2025.model}"
