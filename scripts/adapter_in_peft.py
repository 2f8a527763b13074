"""Checks that `peft` loads an adapter of `throwline finetune`, and gives the logits that throwline gives.

    pip install torch transformers peft && python scripts/adapter_in_peft.py ADAPTER [MERGED]
"""

import json
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

MANIFEST = Path(__file__).resolve().parent.parent / "Cargo.toml"
TEXT = "@Test\nvoid parseRejectsEmptyText() {\n    assertThrows("
TOLERANCE = 1e-3


def main(adapter: str, merged: str | None = None) -> None:
    command = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(MANIFEST), "--example", "logits"]
    ours = json.loads(subprocess.run([*command, "--", adapter, TEXT], check=True, stdout=subprocess.PIPE).stdout)

    def distance(model: Any) -> float:
        with torch.no_grad():
            logits = model.eval()(torch.tensor([ours["tokens"]])).logits[0, -1]
        return float((logits - torch.tensor(ours["logits"])).abs().max())

    # peft only warns of a matrix that it cannot find.
    warnings.filterwarnings("error", message=".*missing adapter keys.*")
    model = peft.AutoPeftModelForCausalLM.from_pretrained(adapter, dtype=torch.float32)
    distances = {"with the adapter": distance(model)}
    if merged:
        distances["merged"] = distance(transformers.AutoModelForCausalLM.from_pretrained(merged))
    with model.disable_adapter():
        for name, value in {**distances, "the base alone, for scale": distance(model)}.items():
            print(f"largest difference from throwline's logits, {name}: {value:.1e}")
    sys.exit(0 if max(distances.values()) < TOLERANCE else 1)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
