"""Run and time whole commands, and make inputs from the real data."""

import csv
import os
import statistics
import subprocess
import sys
from pathlib import Path
from random import Random

KARUM = str(Path(sys.executable).with_name("karum"))
# A process inherits its parent's peak memory, so a small one starts it.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def data_folder() -> Path:
    return Path(os.environ.get("KARUM_DATA") or sys.exit("Set KARUM_DATA to the folder that holds deep-past/."))


def measure(*command: object) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"failed: {command}")
    seconds, peak = map(float, done.stdout.split())
    return seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def side_by_side(commands: dict[str, list[object]], repeats: int) -> dict[str, float]:
    """Each command's median seconds. They take turns, so that all meet the same noise."""
    rounds = [{name: measure(*command)[0] for name, command in commands.items()} for _ in range(repeats)]
    return {name: statistics.median(each[name] for each in rounds) for name in commands}


def column(path: Path, name: str) -> list[str]:
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return [row[name] for row in csv.DictReader(stream)]


def write_lines(path: Path, lines: list[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def distinct_passages(count: int) -> list[str]:
    """Runs of 4 to 16 words from published tablets. No two are alike, so none is saved by being repeated."""
    random = Random(0)
    tablets = [text.split() for text in column(data_folder() / "deep-past/published_texts.csv", "transliteration")]
    tablets = [words for words in tablets if len(words) > 16]
    passages: dict[str, None] = {}
    while len(passages) < count:
        words = random.choice(tablets)
        start = random.randrange(len(words) - 16)
        passages[" ".join(words[start : start + random.randint(4, 16)])] = None
    return list(passages)
