#!/usr/bin/env python3
"""Measures `throwline serve` on a project. docs/benchmark.md has the figures.

    scripts/serve_benchmark.py speed THROWLINE PROJECT [OPTIONS OF BOTH COMMANDS]
    scripts/serve_benchmark.py load THROWLINE PROJECT [OPTIONS OF THE SERVER]

It writes to no source file. `load` needs Linux.
"""

import hashlib
import http.client
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

COMPARED_THROWS = 15
CLIENTS = 32
REQUESTS = 1000
KILLS = 5

Json = dict[str, Any]


class Server:
    def __init__(self, command: list[str]) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "THROWLINE_TOKEN"}
        serve = [*command, "serve", "--port", "0", "--format", "json"]
        self.process = subprocess.Popen(serve, stdout=subprocess.PIPE, env=environment)
        assert self.process.stdout is not None
        self.access: Json = json.loads(self.process.stdout.readline())

    def ask(self, method: str, route: str, body: Json | None = None) -> tuple[int, Json]:
        connection = http.client.HTTPConnection(self.access["url"].removeprefix("http://"))
        payload = None if body is None else json.dumps(body)
        connection.request(method, route, payload, {"Authorization": f"Bearer {self.access['token']}"})
        response = connection.getresponse()
        return response.status, json.load(response)

    def uncovered(self) -> list[Json]:
        status, report = self.ask("GET", "/v1/throws")
        assert status == 200, report
        throws = [throw for throw in report["throws"] if throw["status"] == "uncovered"]
        return [{"file": throw["file"], "line": throw["line"]} for throw in throws]

    def tree(self) -> list[int]:
        """Its own process, then those that it started."""
        children = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [self.process.pid, *(int(child) for listing in children for child in read(listing).split())]

    def megabytes(self) -> list[int]:
        pages = [int((read(Path(f"/proc/{process}/statm")).split() or ["0", "0"])[1]) for process in self.tree()]
        return [count * os.sysconf("SC_PAGE_SIZE") // 10**6 for count in (pages[0], sum(pages))]

    def kill_a_runner(self) -> bool:
        runners = [one for one in self.tree() if "throwline.runner.Main" in read(Path(f"/proc/{one}/cmdline"))]
        try:
            os.kill(random.choice(runners), signal.SIGKILL)
        except (IndexError, ProcessLookupError):
            return False
        return True


def read(file: Path) -> str:
    try:
        return file.read_text(errors="replace")
    except OSError:
        return ""


def speed(server: Server, command: list[str]) -> None:
    """Asks once for each throw, back to back, so that no answer is a remembered one."""
    solved: list[tuple[Json, float]] = []
    for throw in server.uncovered():
        start = time.perf_counter()
        _, answer = server.ask("POST", "/v1/generate", {**throw, "generators": ["solver"]})
        if answer["summary"]["generated"]:
            solved.append((throw, time.perf_counter() - start))
    times = sorted(seconds for _, seconds in solved)
    print(f"{len(times)} throws, warm: median {statistics.median(times):.2f} s, from {times[0]:.2f} to {times[-1]:.2f}")
    compared = random.sample(solved, min(COMPARED_THROWS, len(solved)))
    cold = []
    for throw, _ in compared:
        start = time.perf_counter()
        place = f"{throw['file']}:{throw['line']}"
        subprocess.run([*command, "generate", place, "--generators", "solver"], capture_output=True, check=False)
        cold.append(time.perf_counter() - start)
    warm, slow = statistics.median(seconds for _, seconds in compared), statistics.median(cold)
    print(f"{len(cold)} of them: warm {warm:.2f} s, the command {slow:.2f} s, {slow / warm:.1f} times as long")


def load(server: Server, project: Path) -> None:
    def sources() -> dict[Path, bytes]:
        return {file: hashlib.sha256(file.read_bytes()).digest() for file in project.glob("**/src/**/*.java")}

    before, throws, tally, counting = sources(), server.uncovered(), Counter[str](), threading.Lock()
    sweep = "/v1/sweeps/" + server.ask("POST", "/v1/sweeps", {"generators": ["solver", "mutate"]})[1]["id"]
    while server.ask("GET", sweep)[1]["progress"]["stage"] != "Building calls":
        time.sleep(0.05)

    def one(number: int) -> None:
        throw, name = random.choice(throws), f"request{number}"
        kind = random.choice(["generate", "generate", "explain", "throws", "sweep", "refused"])
        status, answer = {
            "generate": lambda: server.ask("POST", "/v1/generate", {**throw, "generators": ["solver"], "name": name}),
            "explain": lambda: server.ask("POST", "/v1/explain", throw),
            "throws": lambda: server.ask("GET", "/v1/throws"),
            "sweep": lambda: server.ask("GET", sweep),
            "refused": lambda: server.ask("POST", "/v1/generate", {"file": "../A.java", "line": 1}),
        }[kind]()
        notes = [f"{kind} {status}"]
        for entry in answer["throws"] if status == 200 and kind in ("generate", "explain") else []:
            is_own = {key: entry[key] for key in throw} == throw and (not entry["test"] or entry["test"]["name"] == name)
            notes += [f"{kind} {entry['status']}"] if is_own else ["CROSSED"]
        if kind == "sweep":
            notes.append(f"sweep {answer['status']}")
        if number % (REQUESTS // KILLS) == 50 and server.kill_a_runner():
            notes.append("runners killed")
        with counting:
            tally.update(notes)
            if number % (REQUESTS // 10) == 99:
                print(f"request {number + 1}: MB of the server and of its tree {server.megabytes()}", flush=True)

    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(one, range(REQUESTS)))
    while (result := server.ask("GET", sweep)[1])["status"] == "running":
        time.sleep(1)
    print(dict(sorted(tally.items())))
    print(f"the sweep is {result['status']}: {result['report'] and result['report']['summary']}")
    print("the sources are", "unchanged" if sources() == before else "CHANGED")


def main() -> None:
    if len(sys.argv) < 4 or sys.argv[1] not in ("speed", "load"):
        sys.exit(__doc__)
    mode, program, project, *options = sys.argv[1:]
    command = [program, "--project", project, *options]
    random.seed(0)
    server = Server(command)
    try:
        if mode == "speed":
            speed(server, command)
        else:
            load(server, Path(project))
    finally:
        server.process.terminate()
        server.process.wait()


if __name__ == "__main__":
    main()
