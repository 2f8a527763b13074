"""Trains the recipe of `throwline finetune` with TRL, on as many GPUs as Accelerate gives it.

    pip install torch trl peft
    accelerate launch --num_processes 4 scripts/finetune_trl.py --model ID --data FILE --out DIR

FILE is what `throwline dataset` writes. DIR becomes a PEFT folder for `--adapter`; the same command resumes there.
"""

import argparse
import json
import math
import os
import sys
from pathlib import Path
from typing import Any

import datasets
import peft
import torch
import transformers
import trl

EXAMPLES_PER_STEP = 8
VALIDATIONS_PER_EPOCH = 3


def read_splits(path: Path, tokenizer: Any, max_tokens: int) -> tuple[list[Any], list[Any]]:
    """The rows as TRL's prompts and completions. It would cut an over-long answer, so those are left out."""
    train: list[Any] = []
    valid: list[Any] = []
    too_long = 0
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            turns = [("system", row.get("system")), ("user", row["instruction"])]
            prompt = [{"role": role, "content": text} for role, text in turns if text]
            completion = [{"role": "assistant", "content": row["output"]}]
        except (ValueError, KeyError, AttributeError) as cause:
            sys.exit(f"{path}, line {number}: {cause!r}; a row is a JSON object with `instruction` and `output`")
        if len(tokenizer.apply_chat_template(prompt + completion, return_dict=False)) > max_tokens:
            too_long += 1
        else:
            (valid if row.get("split") == "valid" else train).append({"prompt": prompt, "completion": completion})
    print(f"{len(train)} row(s) to train on, {len(valid)} to validate on, {too_long} too long", file=sys.stderr)
    if not train:
        sys.exit(f"{path} has no row to train on; raise --max-tokens, or give some rows the split \"train\"")
    return train, valid


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--data", required=True, type=Path)
    parser.add_argument("--out", required=True, type=Path)
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--max-steps", type=int, default=-1)
    parser.add_argument("--max-tokens", type=int, default=4096)
    parser.add_argument("--learning-rate", type=float, default=2e-4)
    parser.add_argument("--warmup", type=int, default=10)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    transformers.set_seed(options.seed)
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.model)
    train, valid = read_splits(options.data, tokenizer, options.max_tokens)
    processes, has_gpu = int(os.environ.get("WORLD_SIZE", "1")), torch.cuda.is_available()
    accumulate = max(1, EXAMPLES_PER_STEP // processes)
    interval = math.ceil(len(train) / (processes * accumulate * VALIDATIONS_PER_EPOCH))
    settings = trl.SFTConfig(
        output_dir=str(options.out),
        num_train_epochs=options.epochs,
        max_steps=options.max_steps,
        max_length=options.max_tokens,
        completion_only_loss=True,
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=accumulate,
        gradient_checkpointing=True,
        learning_rate=options.learning_rate,
        lr_scheduler_type="cosine",
        warmup_steps=options.warmup,
        eval_strategy="steps" if valid else "no",
        eval_steps=interval,
        save_steps=interval,
        save_total_limit=2,
        load_best_model_at_end=bool(valid),
        model_init_kwargs={"dtype": torch.bfloat16 if has_gpu else torch.float32},
        bf16=has_gpu,
        use_cpu=not has_gpu,
        seed=options.seed,
        report_to="none",
    )
    trainer = trl.SFTTrainer(
        model=options.model,
        args=settings,
        processing_class=tokenizer,
        train_dataset=datasets.Dataset.from_list(train),
        eval_dataset=datasets.Dataset.from_list(valid) if valid else None,
        peft_config=peft.LoraConfig(
            r=32, lora_alpha=16, lora_dropout=0.05, target_modules="all-linear", task_type="CAUSAL_LM"
        ),
    )
    trainer.train(resume_from_checkpoint=any(options.out.glob("checkpoint-*")))
    trainer.save_model()


if __name__ == "__main__":
    main()
