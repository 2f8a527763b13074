"""Writes what `../reference.rs` compares with: five steps of `peft` on the model crate's tiny seeded models.

    pip install torch transformers peft && python finetune/tests/reference/make.py
"""

import json
from pathlib import Path

import peft
import torch
import transformers
from safetensors.torch import save_file

HERE = Path(__file__).parent
MODELS = HERE.parents[2] / "model" / "tests" / "reference"
END_OF_TURN = {"code-llama": "</s>", "qwen2": "<|im_end|>"}
RECIPE = {"rank": 4, "alpha": 6.0, "learning_rate": 0.01, "warmup": 2, "clip": 0.9}
BATCHES = [[0, 1], [2], [1, 2], [0], [2, 1]]
CHECKS = "".join(f"if (size > {size}) throw new Error();\n" for size in range(16))
CHATS = [
    # Longer than the blocks in which attention and logits are computed.
    {"system": "You write tests.", "user": CHECKS, "answer": "@Test void a() { parse(null); }\n" * 6 + "// end"},
    {"system": "", "user": "Test this: größe", "answer": "int size = 12345;"},
    {"system": "Be brief.", "user": 'parse("")', "answer": "assertThrows(IllegalArgumentException.class);"},
]


def encoded(tokenizer, chat, end_of_turn):
    messages = [{"role": role, "content": chat[role]} for role in ("system", "user") if chat[role]]
    prompt = tokenizer.apply_chat_template(messages, return_dict=False, add_generation_prompt=True)
    messages.append({"role": "assistant", "content": chat["answer"]})
    tokens = tokenizer.apply_chat_template(messages, return_dict=False, continue_final_message=True)
    assert tokens[: len(prompt)] == prompt
    return {**chat, "tokens": tokens + [tokenizer.convert_tokens_to_ids(end_of_turn)], "answer_start": len(prompt)}


def padded(examples):
    """One batch, so that transformers itself decides how its tokens are weighed."""
    ids = [torch.tensor(example["tokens"]) for example in examples]
    labels = [row.masked_fill(torch.arange(len(row)) < ex["answer_start"], -100) for row, ex in zip(ids, examples)]
    pad = torch.nn.utils.rnn.pad_sequence
    return {"input_ids": pad(ids, True), "labels": pad(labels, True, -100)}


def record(name):
    folder = MODELS / name / "model"
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    examples = [encoded(tokenizer, chat, END_OF_TURN[name]) for chat in CHATS]
    lora = peft.LoraConfig(r=RECIPE["rank"], lora_alpha=RECIPE["alpha"], target_modules="all-linear")
    model = peft.get_peft_model(transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32), lora)
    weights = {key.replace(".default", ""): value for key, value in model.named_parameters() if value.requires_grad}
    # With B at zero, A's gradient would be zero too.
    for key, weight in weights.items():
        if "lora_B" in key:
            weight.data.normal_(0.0, 0.1)
    tensors = {f"start/{key}": weight.detach().clone() for key, weight in weights.items()}

    optimiser = torch.optim.AdamW(weights.values(), lr=RECIPE["learning_rate"], weight_decay=0.0)
    schedule = transformers.get_cosine_schedule_with_warmup(optimiser, RECIPE["warmup"], len(BATCHES))
    steps = []
    for batch in BATCHES:
        loss = model(**padded([examples[index] for index in batch])).loss
        loss.backward()
        if not steps:
            tensors |= {f"gradient/{key}": weight.grad.clone() for key, weight in weights.items()}
        norm = torch.nn.utils.clip_grad_norm_(weights.values(), RECIPE["clip"])
        steps.append({"batch": batch, "loss": loss.item(), "norm": norm.item()})
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    tensors |= {f"end/{key}": weight.detach() for key, weight in weights.items()}

    save_file(tensors, HERE / f"{name}.safetensors")
    versions = {library.__name__: library.__version__ for library in (torch, transformers, peft)}
    (HERE / f"{name}.json").write_text(json.dumps({**versions, **RECIPE, "steps": steps, "examples": examples}) + "\n")


if __name__ == "__main__":
    torch.manual_seed(0)
    for case in END_OF_TURN:
        record(case)
