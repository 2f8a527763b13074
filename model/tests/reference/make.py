"""Writes what `../reference.rs` compares with: tiny seeded models, adapters, and what transformers makes of them.

    pip install torch transformers peft && python model/tests/reference/make.py
"""

import json
import shutil
from pathlib import Path

import peft
import torch
import transformers
from safetensors.torch import save_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers

HERE = Path(__file__).parent
JAVA = """int parse(String text) {
    if (text == null || text.isEmpty()) {
\t\tthrow new IllegalArgumentException("größe 世 " + 12345);
    }
    return Integer.parseInt(text);
}"""
CHATS = [
    {"system": "You write tests.", "user": f"Test this:\n```java\n{JAVA}\n```", "reply_start": "@Test\nvoid a() {"},
    {"system": "", "user": " It's 'odd'  🙂\r\n", "reply_start": ""},
]
CODE_LLAMA_TEMPLATE = (
    "{% set rules = '<<SYS>>\\n' + messages[0].content + '\\n<</SYS>>\\n\\n' if messages[0].role == 'system' else '' %}"
    "{% for m in messages %}"
    "{% if m.role == 'user' %}{{ bos_token }}[INST] {{ (rules + m.content).strip() }} [/INST]"
    "{% elif m.role == 'assistant' %}{{ ' ' + m.content.strip() + ' ' + eos_token }}{% endif %}"
    "{% endfor %}"
)
CHAT_ML_TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
SHAPE = {"hidden_size": 64, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}


def learnt(tokenizer, **options):
    tokenizer.train_from_iterator([JAVA.replace("世", ""), CHATS[0]["system"]], trainers.BpeTrainer(**options))
    model = json.loads(tokenizer.to_str())["model"]
    return model["vocab"], [tuple(pair) for pair in model["merges"]]


def code_llama_tokenizer():
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Metaspace()
    reserved = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
    vocabulary, merges = learnt(learner, vocab_size=360, special_tokens=reserved)
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", byte_fallback=True))
    tokenizer.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    tokenizer.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token="<s>", eos_token="</s>", chat_template=CODE_LLAMA_TEMPLATE
    )


def qwen2_tokenizer():
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    vocabulary, merges = learnt(learner, vocab_size=320, initial_alphabet=pre_tokenizers.ByteLevel.alphabet())
    tokenizer = transformers.Qwen2Tokenizer(vocab=vocabulary, merges=merges, chat_template=CHAT_ML_TEMPLATE)
    tokenizer.add_special_tokens({"additional_special_tokens": ["<|im_start|>", "<|im_end|>"]})
    return tokenizer


def save_tiny(name, config, tokenizer):
    model = transformers.AutoModelForCausalLM.from_config(config)
    for parameter_name, parameter in model.named_parameters():
        parameter.data.normal_(1.0 if "norm" in parameter_name else 0.0, 0.15)
    model.to(torch.bfloat16).save_pretrained(HERE / name / "model", max_shard_size="80KB")
    tokenizer.save_pretrained(HERE / name / "model")
    (HERE / name / "model" / "generation_config.json").unlink()
    return HERE / name / "model"


def tokens(tokenizer, chat):
    messages = [{"role": role, "content": chat[role]} for role in ("system", "user") if chat[role]]
    if chat["reply_start"]:
        messages.append({"role": "assistant", "content": chat["reply_start"]})
    ending = {"continue_final_message" if chat["reply_start"] else "add_generation_prompt": True}
    text = tokenizer.apply_chat_template(messages, tokenize=False, **ending)
    return {**chat, "text": text, "tokens": tokenizer.apply_chat_template(messages, return_dict=False, **ending)}


def record(name, source, lora, stride=1, as_pickle=False):
    """Keeps every `stride`-th logit of the first chat's last three tokens."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    chats = [tokens(tokenizer, chat) for chat in CHATS]

    def logits(model):
        with torch.no_grad():
            return model.eval()(torch.tensor([chats[0]["tokens"]])).logits[0, -3:, ::stride].contiguous()

    model = transformers.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)
    expected = {"base": logits(model)}
    model = peft.get_peft_model(model, lora)
    for parameter_name, parameter in model.named_parameters():
        if "lora_B" in parameter_name:
            parameter.data.normal_(0.0, 0.1)
    expected["adapted"] = logits(model)
    model.peft_config["default"].base_model_name_or_path = source if isinstance(source, str) else None
    model.config._name_or_path = model.base_model.model.name_or_path = ""
    model.save_pretrained(HERE / name / "adapter", safe_serialization=not as_pickle, save_embedding_layers=False)
    (HERE / name / "adapter" / "README.md").unlink()
    save_file(expected, HERE / name / "logits.safetensors")
    versions = {"transformers": transformers.__version__, "peft": peft.__version__}
    (HERE / name / "chats.json").write_text(json.dumps({**versions, "stride": stride, "chats": chats}) + "\n")


def main():
    torch.manual_seed(0)
    for name in ("code-llama", "llama3", "qwen2", "smollm2"):
        shutil.rmtree(HERE / name, ignore_errors=True)

    rope = {"rope_type": "default", "rope_theta": 1e6}
    config = transformers.LlamaConfig(**SHAPE, vocab_size=368, max_position_embeddings=16384, rope_parameters=rope)
    folder = save_tiny("code-llama", config, code_llama_tokenizer())
    record("code-llama", folder, peft.LoraConfig(r=4, lora_alpha=16), as_pickle=True)

    grouped = {**SHAPE, "vocab_size": 328, "num_key_value_heads": 2, "tie_word_embeddings": True}
    folder = save_tiny("qwen2", transformers.Qwen2Config(**grouped, rope_parameters=rope), qwen2_tokenizer())
    patterns = {"rank_pattern": {"k_proj": 5}, "alpha_pattern": {r"1\.mlp\.up_proj": 9}}
    record("qwen2", folder, peft.LoraConfig(r=2, lora_alpha=3, target_modules="all-linear", use_rslora=True, **patterns))

    rope = {"rope_type": "llama3", "rope_theta": 5e5, "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
    config = transformers.LlamaConfig(**grouped, rope_parameters={**rope, "original_max_position_embeddings": 64})
    record("llama3", save_tiny("llama3", config, qwen2_tokenizer()), peft.LoraConfig(r=2))

    lora = peft.LoraConfig(r=2, lora_alpha=16, target_modules=["q_proj", "v_proj"], layers_to_transform=[0, 14, 28])
    record("smollm2", "HuggingFaceTB/SmolLM2-135M-Instruct", lora, stride=16)


if __name__ == "__main__":
    main()
