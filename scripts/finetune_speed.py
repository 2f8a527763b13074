"""Trains on the same examples with `throwline finetune` and with `peft`, one after the other on this CPU.

    pip install torch transformers peft && python scripts/finetune_speed.py [--model ID] [--examples N] [--tokens N]

Speeds count the training steps alone. `peft` gets fused attention and logits for the answer only, as throwline does.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
ACCUMULATE = 2
ANSWER_SHARE = 1 / 8
TEMPLATE_TOKENS = 20
SYSTEM = "You write tests."


def write_examples(path: Path, model: str, count: int, tokens: int) -> None:
    """Cuts them from this repository's Java."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    text = "".join(file.read_text() for file in sorted((ROOT / "jvm" / "java").rglob("*.java")))
    ids = tokenizer.encode(text[: 8 * count * tokens], add_special_tokens=False, verbose=False)
    if len(ids) < count * tokens:
        sys.exit("there is not that much text; lower --examples or --tokens")
    answer = int(tokens * ANSWER_SHARE)
    with path.open("w") as file:
        for start in range(0, count * tokens, tokens):
            own = ids[start : start + tokens - TEMPLATE_TOKENS]
            instruction, output = (tokenizer.decode(part).strip() for part in (own[:-answer], own[-answer:]))
            print(json.dumps({"system": SYSTEM, "instruction": instruction, "output": output}), file=file)
        # Without it, throwline would hold an example back.
        print(json.dumps({"instruction": "Hello", "output": "Hi", "split": "valid"}), file=file)


def train_with_peft(model_name: str, data: Path) -> None:
    import peft
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(model_name)
    examples = []
    for row in map(json.loads, data.read_text().splitlines()[:-1]):
        turns = [{"role": "system", "content": row["system"]}, {"role": "user", "content": row["instruction"]}]
        prompt = tokenizer.apply_chat_template(turns, return_dict=False, add_generation_prompt=True)
        examples.append((prompt, tokenizer.encode(row["output"], add_special_tokens=False) + [tokenizer.eos_token_id]))
    base = transformers.AutoModelForCausalLM.from_pretrained(model_name, dtype=torch.float32)
    lora = peft.LoraConfig(r=32, lora_alpha=16, lora_dropout=0.05, target_modules="all-linear")
    model = peft.get_peft_model(base, lora).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=2e-4, weight_decay=0.0, fused=True)

    start = time.perf_counter()
    for first in range(0, len(examples), ACCUMULATE):
        batch = examples[first : first + ACCUMULATE]
        for prompt, answer in batch:
            logits = model(torch.tensor([prompt + answer[:-1]]), logits_to_keep=len(answer), use_cache=False).logits[0]
            loss = torch.nn.functional.cross_entropy(logits, torch.tensor(answer), reduction="sum")
            (loss / sum(len(answer) for _, answer in batch)).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()
    tokens = sum(len(prompt) + len(answer) for prompt, answer in examples)
    print(json.dumps({"tokens": tokens, "seconds": time.perf_counter() - start}))


def measure(command: list[str]) -> dict[str, Any]:
    """The command's JSON, with its peak memory."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(command, stdout=output, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        output.seek(0)
        log.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed:\n{log.read()}")
        return {**json.load(output), "gigabytes": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--examples", type=int, default=8)
    parser.add_argument("--tokens", type=int, default=700, help="of each example, roughly")
    parser.add_argument("--throwline", default=str(ROOT / "target" / "release" / "throwline"))
    # Each is a child, so that this process stays small: a child's peak memory starts at its parent's.
    parser.add_argument("--write-examples", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--train-with-peft", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.write_examples:
        return write_examples(options.write_examples, options.model, options.examples, options.tokens)
    if options.train_with_peft:
        return train_with_peft(options.model, options.train_with_peft)

    with tempfile.TemporaryDirectory() as folder:
        data, itself = f"{folder}/data.jsonl", [sys.executable, __file__, *sys.argv[1:]]
        subprocess.run([*itself, "--write-examples", data], check=True)
        ours = [options.throwline, "finetune", "--model", options.model, "--data", data, "--device", "cpu", "--json"]
        ours += ["--epochs", "1", "--accumulate", str(ACCUMULATE), "--warmup", "0"]
        runs = {"peft f32": measure([*itself, "--train-with-peft", data])}
        for precision in ("f32", "q8"):
            runs[f"throwline {precision}"] = measure([*ours, "--precision", precision, "--out", f"{folder}/{precision}"])

    theirs = runs["peft f32"]
    print(f"{options.model}, {options.examples} examples, {os.cpu_count()} core(s)")
    print(f"{'':14}{'tokens':>8}{'tokens/s':>10}{'x peft':>8}{'peak GB':>9}{'x peft':>8}")
    for name, run in runs.items():
        speed, memory = run["tokens"] / run["seconds"], run["gigabytes"]
        ratios = speed * theirs["seconds"] / theirs["tokens"], memory / theirs["gigabytes"]
        print(f"{name:14}{run['tokens']:8}{speed:10.0f}{ratios[0]:8.2f}{memory:9.2f}{ratios[1]:8.2f}")


if __name__ == "__main__":
    main()
