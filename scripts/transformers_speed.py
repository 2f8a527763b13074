"""Times `transformers` on the model and the workload of `throwline bench`.

    pip install torch transformers && python scripts/transformers_speed.py [LAYERS]
"""

import sys
import time

import torch
import transformers

THROWS = 3
SHARED_TOKENS = 256
OWN_TOKENS = 512
SAMPLES = 8
REPLY_TOKENS = 48


def main(layers: int) -> None:
    device = "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"
    dtype = torch.float32 if device == "cpu" else torch.bfloat16
    torch.manual_seed(0)
    config = transformers.LlamaConfig(vocab_size=32016, num_hidden_layers=layers, max_position_embeddings=16384)
    with torch.device(device):
        model = transformers.AutoModelForCausalLM.from_config(config, dtype=dtype).eval()

    def tokens(count: int) -> torch.Tensor:
        return torch.randint(3, config.vocab_size, (1, count), device=device)

    def ask(prompt: torch.Tensor, reply_tokens: int) -> None:
        model.generate(
            prompt,
            do_sample=True,
            temperature=0.8,
            top_p=0.95,
            num_return_sequences=SAMPLES,
            min_new_tokens=reply_tokens,
            max_new_tokens=reply_tokens,
            pad_token_id=0,
        ).cpu()

    ask(tokens(16), 3)
    shared, start = tokens(SHARED_TOKENS), time.perf_counter()
    for _ in range(THROWS):
        ask(torch.cat([shared, tokens(OWN_TOKENS)], dim=1), REPLY_TOKENS)
    print(f"workload  {time.perf_counter() - start:.2f} s, {layers} layer(s) in {dtype} on {device}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 32)
