#!/usr/bin/env bash
# Usage: make.sh LOCUTE FOLDER    writes a file of each stored format into a new folder
# When a format's version goes up, add such a folder beside the others. Never replace an old one.
set -euo pipefail
locute=$(realpath "$1") && mkdir "$2" && out=$(realpath "$2")
scratch=$(mktemp -d) && trap 'rm -r "$scratch"' EXIT
cp -r "$(dirname "$0")"/../samples/* "$scratch" && cd "$scratch"

# Synonyms give a ranker something to choose.
cat >> grammar/top.tdl <<'TDL'
:begin :instance :status lex-entry.
méditer := verb & [ ORTH < "méditer" >, KEY.PRED "_rêver_v_rel" ].
réciter := verb & [ ORTH < "réciter" >, KEY.PRED "_chanter_v_rel" ].
:end :instance.
TDL
"$locute" compile grammar/config.tdl -o "$out/grammar.image"
"$locute" treebank -g "$out/grammar.image" profile --exact -o "$out/treebank"
"$locute" train "$out/treebank" -o "$out/generation.model"
"$locute" treebank -g "$out/grammar.image" "$out/treebank" --features net -o parts
"$locute" train parts -o "$out/network.model"
"$locute" generate -g "$out/grammar.image" -m "$out/generation.model" meanings.mrs --shard 1/1 > "$out/answers.shard"
"$locute" paraphrase -g "$out/grammar.image" --lm model.arpa --parallel sentences.txt sentences.txt \
    --allow-same --lists paraphrases sentences.txt
"$locute" rerank paraphrases -r sentences.txt --grade chrf --folds 3 -o "$out/paraphrase.model"
"$locute" lm train text.txt --order 3 -o "$out/text.lm"
"$locute" train trees.conllu --networks 1 -o "$out/trees.model"
"$locute" train trees.conllu --baseline -o "$out/baseline.model"
"$locute" export lists.jsonl -o "$out/candidates.lists"
"$locute" train numeric.events --learner svm --kernel rbf -o "$out/kernel.model"
"$locute" experiment experiment.toml -o "$out/experiment" && rm "$out"/experiment/report.*
"$locute" judge form text.txt references.txt -o "$out/form.html" && rm "$out/form.html"
