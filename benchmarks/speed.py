"""Print the table of speed targets, each measured side by side. Needs Linux and two idle cores.

The comparisons with mljar-supervised need --mljar, the Python of an environment that has it.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
from synthetic import write_table
from tasks import HERE, SAMPLE, SAMPLE_TASKS, Task, read_tasks

import fairautoml

FAIRAUTOML = [sys.executable, "-m", "fairautoml"]
BASELINE = [sys.executable, str(HERE / "baselines.py")]
CORES = sorted(os.sched_getaffinity(0))[:2]
MILLION = 1_000_000

Row = tuple[str, str, str]  # what, target, measured


@dataclass(frozen=True)
class Timing:
    seconds: float
    gib: float
    printed: str

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gib:.2f} GiB"


def timed(*command: object, cores: int = 2) -> Timing:
    # Through GNU time: a child's peak memory would otherwise start from this process's own.
    pinned = ["taskset", "-c", ",".join(map(str, CORES[:cores])), "time", "-f", "%M"]
    started = time.perf_counter()
    done = subprocess.run([*pinned, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return Timing(time.perf_counter() - started, int(done.stderr.split()[-1]) / 2**20, done.stdout)


def versus(ours: float, theirs: float, unit: str = "s") -> str:
    return f"({ours:.1f} {unit} against {theirs:.1f} {unit})"


def train_on(rows: int, **shape: int) -> Timing:
    write_table(Path(f"{rows}.csv"), rows, **shape)
    return timed(
        *FAIRAUTOML, "train", f"{rows}.csv", "--sensitive=group", "--output=run", "--overwrite"
    )


def against_mljar(tasks: list[Task], python: Path) -> Iterator[Row]:
    runs, rows = [], []
    for task in tasks:
        seen, _ = task.split(seed=0)
        seen.to_csv("task.csv", index=False)
        ours = timed(
            *FAIRAUTOML, "train", "task.csv", *task.options, "--output=run", "--overwrite", cores=1
        )
        started = time.time()
        arguments = ["task.csv", task.target, task.metric, task.threshold, *task.sensitive]
        theirs = json.loads(
            timed(python, HERE / "mljar_peer.py", *arguments, cores=1).printed.splitlines()[-1]
        )
        seconds = theirs["trained_at"] - started
        model, row = fairautoml.load("run"), seen[:1]
        row_seconds = statistics.median(
            timeit.repeat(partial(model.predict, row), number=1, repeat=101)
        )
        runs.append(seconds / ours.seconds)
        rows.append(theirs["row_seconds"] / row_seconds)
        yield (
            f"`train`, {task.name}, one core",
            "2× mljar" if task.name == "hours-regression" else "5× mljar",
            f"{runs[-1]:.1f}× {versus(ours.seconds, seconds)}; one row {rows[-1]:.0f}× "
            + versus(row_seconds * 1000, theirs["row_seconds"] * 1000, "ms"),
        )
    yield "`train`, geometric mean", "10× mljar", f"{statistics.geometric_mean(runs):.1f}×"
    yield (
        "one row in Python, geometric mean",
        "10× mljar",
        f"{statistics.geometric_mean(rows):.1f}×",
    )


def million_rows() -> Iterator[Row]:
    tenth, whole = train_on(MILLION // 10), train_on(MILLION)
    fit = float(timed(*BASELINE, "lightgbm_fit", f"{MILLION}.csv").printed)
    what = "`train`, 1,000,000 rows × 30 columns"
    yield (
        what,
        "at most 10× 100,000 rows",
        f"{whole.seconds / tenth.seconds:.1f}× {versus(whole.seconds, tenth.seconds)}",
    )
    yield what, "under 4 GiB", f"{whole.gib:.2f} GiB"
    yield (
        what,
        "within 10× one LightGBM fit",
        f"{whole.seconds / fit:.1f}× ({fit:.0f} s for the fit)",
    )

    bare = timed(*BASELINE, "bare_predict", "run", f"{MILLION}.csv", "bare.csv")
    for suffix in ("parquet", "csv"):
        if suffix == "parquet":
            for rows in (MILLION // 10, MILLION):
                pd.read_csv(f"{rows}.csv").to_parquet(f"{rows}.parquet")
        small, large = (
            timed(*FAIRAUTOML, "predict", "run", f"{rows}.{suffix}", f"--output=scored.{suffix}")
            for rows in (MILLION // 10, MILLION)
        )
        yield (
            f"`predict`, {suffix}",
            "memory bounded",
            f"{large.gib:.2f} GiB for 1,000,000 rows, {small.gib:.2f} for 100,000",
        )
    yield (
        "`predict`, 1,000,000 rows",
        "within 2× the bare learners",
        f"{large.seconds / bare.seconds:.2f}× {versus(large.seconds, bare.seconds)}",
    )


def audit_million() -> Iterator[Row]:
    write_table(Path("audit.csv"), MILLION, columns=5)
    table = pd.read_csv("audit.csv")
    table = table[["group", "outcome"]].assign(prediction=(table.count_1 > 45) * 1)
    table.to_csv("audit.csv", index=False)
    ours = timed(*FAIRAUTOML, "audit", "audit.csv", "--target=outcome", "--sensitive=group")
    theirs = timed(*BASELINE, "metric_frame", "audit.csv")
    in_python = timeit.timeit(
        lambda: fairautoml.audit(table, target="outcome", sensitive_features="group"), number=1
    )
    yield (
        "`audit`, 1,000,000 rows",
        "10× `MetricFrame`",
        f"{theirs.seconds / ours.seconds:.0f}× {versus(ours.seconds, theirs.seconds)}; "
        f"{in_python:.1f} s in Python",
    )


def shapes() -> Iterator[Row]:
    for name, few, many in (("columns", 100, 1000), ("classes", 4, 20), ("groups", 4, 20)):
        small, large = (train_on(10_000, **{name: count}) for count in (few, many))
        yield (
            f"`train`, {many:,} {name} against {few}",
            f"at most {many // few}× time and memory",
            f"{large.seconds / small.seconds:.1f}× time, "
            f"{large.gib / small.gib:.1f}× memory ({large})",
        )


def two_cores() -> Iterator[Row]:
    imports = "import fairautoml.cli.training, fairautoml.report.run_files, shap"
    command = (*FAIRAUTOML, "train", "--sensitive=gender", "--output=run", "--overwrite")
    idle = statistics.median(timed(sys.executable, "-c", imports).seconds for _ in range(3))
    pairs = [[timed(*command, cores=cores).seconds - idle for cores in (1, 2)] for _ in range(3)]
    one, two = map(statistics.median, zip(*pairs, strict=True))
    yield (
        "two cores against one, imports aside",
        "1.6×",
        f"{one / two:.2f}× ({two:.1f} s against {one:.1f} s; imports {idle:.1f} s)",
    )

    table, model = pd.read_csv(SAMPLE), fairautoml.FairAutoMLClassifier(n_jobs=2)
    X, y = table.drop(columns="income"), table.income
    seconds = min(
        timeit.repeat(
            lambda: model.fit(X, y, sensitive_features="gender").report("r.html"),
            number=1,
            repeat=2,
        )
    )
    yield "the same run in Python, two cores", "", f"{seconds:.1f} s"


def help_screen() -> Iterator[Row]:
    imported = subprocess.run(
        [sys.executable, "-X", "importtime", *FAIRAUTOML[1:], "--help"],
        capture_output=True,
        text=True,
    ).stderr.split()
    learners = sorted({"sklearn", "lightgbm", "xgboost", "shap"} & set(imported))
    seconds = timed(*FAIRAUTOML, "--help").seconds
    yield (
        "`fairautoml --help`",
        "imports no learner",
        f"imports {', '.join(learners) or 'none'}; {seconds:.2f} s",
    )


def main() -> None:
    parts = {
        "million": million_rows,
        "audit": audit_million,
        "shapes": shapes,
        "cores": two_cores,
        "help": help_screen,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mljar", type=Path, help="a Python that can import mljar-supervised")
    parser.add_argument("--tasks", type=Path, default=SAMPLE_TASKS)
    parser.add_argument("--only", nargs="*", choices=list(parts), default=list(parts))
    asked = parser.parse_args()
    warnings.simplefilter("ignore", fairautoml.FairAutoMLWarning)
    measures = [parts[name]() for name in asked.only]
    if asked.mljar:
        measures.insert(0, against_mljar(read_tasks(asked.tasks.resolve()), asked.mljar.absolute()))
    print("| what | target | measured |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for rows in measures:
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
