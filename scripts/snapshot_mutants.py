#!/usr/bin/env python3
"""Counts the extreme mutants of a library that `throwline snapshot` catches, and those that the client's tests do.

Each method that the client's tests call gets one mutant. The output is a line of JSON for each, then the sums.
docs/benchmark.md has the figures. The client must build with JDK 17 or later.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

HIDDEN_KINDS = {"identity", "state"}


def verdict(report: Json) -> Json:
    """A failing test is a change too, but it does not count for the snapshots."""
    changes = [change for change in report["changes"] if change["kind"] != "test"]
    kinds = {
        change["kind"]
        for change in changes
        if any(not (one["test"] or "").startswith("<edge case>") for one in change["occurrences"])
    }
    return {
        "tests": report["summary"]["newly_failing"] > 0,
        "snapshots": bool(kinds),
        "by_visible_values": bool(kinds - HIDDEN_KINDS),
        "with_edge_cases": bool(changes),
        "command": bool(report["changes"]),
    }


def measure(options: argparse.Namespace, work: Path) -> None:
    def snapshot(*arguments: str | Path) -> Json:
        common = ["--project", options.project, "--format", "json", "--test-timeout", options.test_timeout]
        ran = subprocess.run([options.throwline, "snapshot", *arguments, *common], capture_output=True, check=False)
        if ran.returncode > 1:
            raise SystemExit(ran.stderr.decode())
        answer: Json = json.loads(ran.stdout)
        return answer

    def copy_of_jar(operation: str, argument: str | Path) -> Path:
        copy = work / "copy.jar"
        java = ["java", "-cp", f"{work}{os.pathsep}{asm}", "ExtremeMutants"]
        subprocess.run([*java, operation, options.jar, copy, argument], check=True)
        return copy

    asm = os.pathsep.join(options.asm)
    subprocess.run(["javac", "-cp", asm, "-d", work, Path(__file__).parent / "java/ExtremeMutants.java"], check=True)
    baseline, log = work / "baseline.jsonl", work / "ran.txt"
    log.touch()
    snapshot("record", options.library, "--jar", copy_of_jar("mark", log), "--runs", "2", "--out", baseline)
    ran = [line.split() for line in log.read_text().splitlines()]
    direct = {method for caller, method in ran if caller == "direct"}
    inner = sorted({method for _, method in ran} - direct)
    sample = random.Random(0).sample(inner, min(options.inner, len(inner)))

    snapshot("record", options.library, "--edge-cases", "--out", baseline)
    if snapshot("diff", baseline, "--jar", options.jar)["changes"]:
        raise SystemExit("the jar differs from the project's own without a mutant; give that of its current version")
    for group, methods, size in [("direct", sorted(direct), len(direct)), ("inner", sample, len(inner))]:
        sums = {"tests": 0, "snapshots": 0, "by_visible_values": 0, "with_edge_cases": 0, "command": 0}
        for method in methods:
            found = verdict(snapshot("diff", baseline, "--jar", copy_of_jar("mutate", method), "--confirm", "0"))
            print(json.dumps({"group": group, "method": method, **found}), flush=True)
            sums = {name: count + found[name] for name, count in sums.items()}
        print(json.dumps({"group": group, "covered": size, "mutants": len(methods), **sums}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("throwline")
    parser.add_argument("project")
    parser.add_argument("library", help="GROUP:ARTIFACT")
    parser.add_argument("jar", help="that of the version which the project has")
    parser.add_argument("--asm", nargs=2, required=True, metavar="JAR", help="the jars of asm and asm-tree")
    parser.add_argument("--inner", type=int, default=0, help="also mutate so many methods that only the library calls")
    parser.add_argument("--test-timeout", default="5", help="in seconds; a mutant may loop for ever")
    with tempfile.TemporaryDirectory() as work:
        measure(parser.parse_args(), Path(work))


if __name__ == "__main__":
    main()
