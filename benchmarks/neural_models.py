"""Compares Locute's log probabilities by pretrained language models with those of transformers.

Needs torch and transformers. LOCUTE names the program.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from pathlib import Path

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

ROOT = Path(__file__).resolve().parent.parent
LOCUTE = os.environ.get("LOCUTE", str(ROOT / "target/release/locute"))
TOLERANCE = 1e-3
SENTENCES = [
    "The big brown dog barks.",
    "The brown big dog barks.",
    "The big brown dog barks",
    "The big brown dog barks.",
    "",
    "From Øvre Årdal it’s 12.5 km — “two hours”, they said — to the hut.",
    "  Kim  typed <|endoftext|> and 你好.",
]


def reference_scores(name: str) -> list[float]:
    """The natural logarithm of each sentence's probability, between the start token and a line break."""
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(
        name, split_special_tokens=True
    )
    scores = []
    for sentence in SENTENCES:
        tokens = [model.config.bos_token_id]
        for text in (sentence, "\n"):
            tokens += tokenizer.encode(text, add_special_tokens=False)
        with torch.no_grad():
            logits = model(torch.tensor([tokens[:-1]])).logits[0]
        chosen = logits.log_softmax(-1)[range(len(tokens) - 1), tokens[1:]]
        scores.append(chosen.sum().item())
    return scores


def greatest_difference(name: str) -> float:
    """Between the two programs' scores of a sentence, in nats."""
    command = [LOCUTE, "lm", "score", "--neural", name]
    text = "".join(f"{sentence}\n" for sentence in SENTENCES)
    lines = subprocess.check_output(command, input=text, encoding="utf-8").split()
    pairs = zip(lines, reference_scores(name), strict=True)
    return max(abs(float(ours) * math.log(10) - theirs) for ours, theirs in pairs)


def write_test_models(folder: Path) -> None:
    """A tiny random model of each architecture, with its scores by transformers."""
    symbols = ["<|endoftext|>", *sorted(pre_tokenizers.ByteLevel.alphabet()), "og"]
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    tokenizer = Tokenizer(models.BPE(numbers, [("o", "g")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.add_special_tokens(symbols[:1])
    shared = {"vocab_size": len(symbols), "bos_token_id": 0, "eos_token_id": 0}
    shared |= {"num_hidden_layers": 2, "max_position_embeddings": 96}
    llama = {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 8}
    for config, dtype in [
        (transformers.GPT2Config(n_embd=12, n_head=2, **shared), torch.float16),
        (transformers.LlamaConfig(hidden_size=16, **llama, **shared), torch.bfloat16),
    ]:
        torch.manual_seed(1)
        model = transformers.AutoModelForCausalLM.from_config(config)
        # The usual start, with no biases and tiny weights, would hide most mistakes.
        for parameter in model.parameters():
            torch.nn.init.normal_(parameter, std=0.6)
        path = folder / config.model_type
        model.to(dtype).save_pretrained(path)
        (path / "generation_config.json").unlink()
        tokenizer.save(str(path / "tokenizer.json"), pretty=False)
        scores = list(zip(SENTENCES, reference_scores(str(path)), strict=True))
        (path / "scores.json").write_text(json.dumps(scores) + "\n", encoding="utf-8")


def main() -> int:
    """Runs what the arguments ask for."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MODEL")
    parser.add_argument(
        "--write-test-models",
        action="store_true",
        help="make the models in crates/neural/test-models anew",
    )
    arguments = parser.parse_args()
    if arguments.write_test_models:
        write_test_models(ROOT / "crates/neural/test-models")
    differences = {name: greatest_difference(name) for name in arguments.names}
    for name, difference in differences.items():
        print(f"{name}: the greatest difference is {difference:.5f} nats")
    return int(any(not difference <= TOLERANCE for difference in differences.values()))


if __name__ == "__main__":
    sys.exit(main())
