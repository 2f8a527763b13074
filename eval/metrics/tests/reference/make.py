"""Writes what `../reference.rs` compares with: the reference libraries' scores for `pairs.txt`, and intervals.

NLTK is exLong's version, which needs Python 3.11 or older. codebleu asks for a tree-sitter that is too old for the
grammar, and works with a newer one.

    pip install nltk==3.6.7 'fuzzywuzzy[speedup]' scipy statsmodels tree-sitter tree-sitter-java==0.23.5
    pip install --no-deps codebleu==0.7.0
    python eval/metrics/tests/reference/make.py
"""

import json
import logging
from collections.abc import Hashable, Iterable
from pathlib import Path

import numpy
from codebleu import calc_codebleu, dataflow_match
from codebleu.parser import DFG
from fuzzywuzzy import fuzz
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu
from scipy.stats import bootstrap
from statsmodels.stats.proportion import proportion_confint

HERE = Path(__file__).parent
# These would not survive an editor in `pairs.txt`.
INVISIBLE_PAIRS = [
    ("empty", "", "void a() { }"),
    ("blank", " \r\n\t", ""),
    ("rare spaces", "int\u00a0x\x1c=\u20031;\x85use(x);", "int x =\u200b1; use(x);\x00"),
]
SHARES = [(0, 1), (1, 1), (0, 20), (20, 20), (1, 29), (15, 148), (81, 263), (281, 434)]
PARTS = ["ngram", "weighted_ngram", "syntax"]

Row = dict[str, object]


class OrderedSet(dict[Hashable, None]):
    """Stands in for `set` inside codebleu, whose data-flow score otherwise depends on the process's hash seed."""

    def __init__(self, items: Iterable[Hashable] = ()) -> None:
        super().__init__(dict.fromkeys(items))

    def add(self, item: Hashable) -> None:
        self[item] = None


def read_pairs() -> list[tuple[str, str, str]]:
    pairs = []
    for section in (HERE / "pairs.txt").read_text(encoding="utf-8").split("=== ")[1:]:
        name, texts = section.split("\n", 1)
        first, second = texts.split("\n---\n")
        pairs.append((name, first, second))
    return pairs


def scores(reference: str, candidate: str) -> dict[str, float | None]:
    """Calls each library as exLong does: on words, with zero for an empty side."""
    sought, found = reference.split(), candidate.split()
    exact_match = float(sought == found)
    if not sought or not found:
        zeros = dict.fromkeys(["bleu", "edit_similarity", "code_bleu", *PARTS], 0.0)
        return {"exact_match": exact_match, **zeros, "data_flow": None}
    reference, candidate = " ".join(sought), " ".join(found)
    result = calc_codebleu([reference], [candidate], "java")
    parts = {part: result[f"{part}_match_score"] for part in PARTS}
    # The package reports 0 both for no match and for nothing to match. A text that has flows matches itself.
    if calc_codebleu([reference], [reference], "java")["dataflow_match_score"] > 0:
        parts["data_flow"] = result["dataflow_match_score"]
    return {
        "exact_match": exact_match,
        "bleu": sentence_bleu([sought], found, smoothing_function=SmoothingFunction().method2, auto_reweigh=True),
        "edit_similarity": fuzz.ratio(reference, candidate) / 100,
        # Not the package's own total, which counts a data-flow score of 0 as 1.
        "code_bleu": sum(parts.values()) / len(parts),
        "data_flow": None,
        **parts,
    }


def pair_row(name: str, first: str, second: str) -> Row:
    forward, backward = scores(first, second), scores(second, first)
    return {"name": name, "first": first, "second": second, "forward": forward, "backward": backward}


def share_row(hits: int, count: int) -> Row:
    low, high = proportion_confint(hits, count, method="wilson")
    return {"hits": hits, "estimate": {"value": hits / count, "low": low, "high": high, "count": count}}


def sample_row(count: int) -> Row:
    """Skewed scores, and the same a little improved."""
    random = numpy.random.default_rng(count)
    first = random.beta(0.5, 3, count).round(3)
    second = (first + random.exponential(0.05, count)).round(3)
    options = {"method": "percentile", "n_resamples": 200_000, "batch": 10_000, "paired": True, "rng": random}
    alone = bootstrap((first,), numpy.mean, **options).confidence_interval
    gain = bootstrap((first, second), lambda a, b, axis: b.mean(axis) - a.mean(axis), **options).confidence_interval
    return {
        "pairs": list(zip(first, second, strict=True)),
        "mean": {"value": first.mean(), **alone._asdict(), "count": count},
        "difference": {"value": second.mean() - first.mean(), **gain._asdict(), "count": count},
    }


def main() -> None:
    if fuzz.SequenceMatcher.__module__ == "difflib":
        raise SystemExit("fuzzywuzzy computes another ratio without its speedup; install python-Levenshtein")
    logging.disable(logging.WARNING)
    for module in (dataflow_match, DFG):
        vars(module)["set"] = OrderedSet
    tables = {
        "pairs": [pair_row(*pair) for pair in read_pairs() + INVISIBLE_PAIRS],
        "shares": [share_row(*share) for share in SHARES],
        "samples": [sample_row(count) for count in (12, 40, 150)],
    }
    for name, rows in tables.items():
        lines = ",\n".join(json.dumps(row) for row in rows)
        (HERE / f"{name}.json").write_text(f"[\n{lines}\n]\n", encoding="utf-8")


if __name__ == "__main__":
    main()
