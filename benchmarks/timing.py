"""Time whole processes on pinned cores. Needs Linux and GNU time."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

FAIRAUTOML = [sys.executable, "-m", "fairautoml"]
CORES = sorted(os.sched_getaffinity(0))[:2]

Row = tuple[str, str, str]  # what, target, measured


@dataclass(frozen=True)
class Timing:
    started: float
    seconds: float
    gib: float
    printed: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gib:.2f} GiB"


def timed(*command: object, cores: int = 2, repeats: int = 1) -> Timing:
    """The run with the median time."""
    # Through GNU time: a child's peak memory would otherwise start from this process's own.
    pinned = ["taskset", "-c", ",".join(map(str, CORES[:cores])), "time", "-f", "%M"]
    runs = []
    for _ in range(repeats):
        started = time.time()
        done = subprocess.run([*pinned, *map(str, command)], capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
        gib = int(done.stderr.split()[-1]) / 2**20
        runs.append(Timing(started, time.time() - started, gib, done.stdout))
    median = statistics.median_high(each.seconds for each in runs)
    return next(each for each in runs if each.seconds == median)


def trained(*words: object, cores: int = 2, repeats: int = 1) -> Timing:
    command = (*FAIRAUTOML, "train", *words, "--output=run", "--overwrite")
    return timed(*command, cores=cores, repeats=repeats)


def versus(ours: float, theirs: float, unit: str = "s") -> str:
    return f"({ours:.1f} {unit} against {theirs:.1f} {unit})"
