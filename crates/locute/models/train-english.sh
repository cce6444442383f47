#!/usr/bin/env bash
# Trains english.model on the built-in grammar's corpus. $LOCUTE is the program.
set -euo pipefail
models=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# The default search's treebank teaches its steps, and the exact one holds the odd sentences.
"$LOCUTE" treebank "$models/../english/corpus/profile" -m none -o "$work/pruned"
"$LOCUTE" treebank "$models/../english/corpus/profile" -m none --exact -o "$work/exact"
"$LOCUTE" treebank "$work/pruned" "$work/exact" -m none -o "$work/both"
"$LOCUTE" train "$work/both" --no-names -o "${1:-$models/english.model}" \
    --metadata "credit=Trained on the corpus of Locute's English grammar, whose readings are model-labelled"
