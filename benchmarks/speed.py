"""Print the table of speed targets, each measured side by side. Needs Linux and two idle cores.

To compare with another tool, or with release 0.1.0, give the Python of an environment that has it.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from peers import against_autogluon, against_mljar
from synthetic import write_table
from tasks import HERE, SAMPLE, SAMPLE_TASKS, read_tasks
from timing import FAIRAUTOML, Row, Timing, timed, trained, versus

import fairautoml

BASELINE = [sys.executable, str(HERE / "baselines.py")]
MILLION = 1_000_000


def train_on(rows: int, repeats: int, cores: int = 2, **shape: int) -> Timing:
    write_table(Path(f"{rows}.csv"), rows, **shape)
    return trained(f"{rows}.csv", "--sensitive=group", cores=cores, repeats=repeats)


def long_tables(repeats: int) -> Iterator[Row]:
    for rows, cores, target in ((MILLION // 10, 1, "15×"), (MILLION, 2, "4×, under 4 GiB")):
        ours = train_on(rows, repeats, cores)
        fits = [
            timed(*BASELINE, "lightgbm_fit", f"{rows}.csv", cores=cores) for _ in range(repeats)
        ]
        fit = statistics.median(float(each.printed) for each in fits)
        yield (
            f"`train`, {rows:,} rows × 30 columns, over one LightGBM fit; cores: {cores}",
            target,
            f"{ours.seconds / fit:.1f}× ({ours}, against {fit:.1f} s)",
        )


def predict_million() -> Iterator[Row]:
    train_on(MILLION // 10, repeats=1)
    write_table(Path("million.csv"), MILLION)
    bare = timed(*BASELINE, "bare_predict", "run", "million.csv", "bare.csv")
    ours = timed(*FAIRAUTOML, "predict", "run", "million.csv", "--output=scored.csv")
    yield (
        "`predict`, 1,000,000 rows",
        "within 2× the bare learners",
        f"{ours.seconds / bare.seconds:.2f}× ({ours}, against {bare.seconds:.1f} s)",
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


def shapes(repeats: int, released: Path | None) -> Iterator[Row]:
    for name, count in (("columns", 1000), ("classes", 20)):
        ours = train_on(10_000, repeats, **{name: count})
        measured = str(ours)
        if released:
            command = (released, "-m", "fairautoml", "train", "10000.csv", "--sensitive=group")
            theirs = timed(*command, "--output=earlier", "--overwrite", repeats=repeats).seconds
            measured = f"{ours.seconds / theirs:.2f} ({ours}, against {theirs:.1f} s)"
        yield f"`train`, 10,000 rows, {count:,} {name}", "a third of 0.1.0's time", measured


def options(repeats: int) -> Iterator[Row]:
    """Each against the same run without it. Every table has the columns, as features or not."""
    asked = {
        "--select-rate 0.2": "",
        "--metric eopr": "--metric eor",
        "--metric fprd": "--metric eod --threshold 0.1",
        "--reference g0 --favourable 1": "",
        "--weight weight": "",
        "--monotone count_1=up": "",
        "--sensitive other --intersect": "--sensitive other",
    }
    for rows in (4000, 100_000):
        write_table(Path("options.csv"), rows, columns=12)
        table, rng = pd.read_csv("options.csv"), np.random.default_rng(0)
        table = table.assign(
            weight=rng.uniform(1, 3, rows).round(2), other=rng.choice(["a", "b"], rows)
        )
        table.to_csv("options.csv", index=False)
        usual = ["options.csv", "--target=outcome", "--sensitive=group", "--exclude=weight"]
        seconds = {
            words: trained(*usual, *words.split(), repeats=repeats).seconds
            for words in dict.fromkeys([*asked.values(), *asked])
        }
        for words, without in asked.items():
            pair = seconds[words], seconds[without]
            yield (
                f"`{words}`, {rows:,} rows",
                "" if "intersect" in words else "at most 1.25×",
                f"{pair[0] / pair[1]:.2f}× {versus(*pair)}",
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
    parser = argparse.ArgumentParser(description=__doc__)
    for tool in ("mljar", "autogluon", "released"):
        parser.add_argument(f"--{tool}", type=lambda text: Path(text).absolute(), metavar="PYTHON")
    parser.add_argument("--tasks", type=Path, default=SAMPLE_TASKS)
    parser.add_argument("--modes", nargs="+", default=["basic", "advanced"])
    parser.add_argument("--repeats", type=int, default=3)
    names = ["long", "shapes", "options", "predict", "audit", "cores", "help"]
    parser.add_argument("--only", nargs="*", choices=names, default=names)
    asked = parser.parse_args()
    warnings.simplefilter("ignore", fairautoml.FairAutoMLWarning)
    tasks, repeats = read_tasks(asked.tasks.resolve()), asked.repeats
    parts = [long_tables(repeats), shapes(repeats, asked.released), options(repeats)]
    parts += [predict_million(), audit_million(), two_cores(), help_screen()]
    measures = [against_mljar(tasks, asked.mljar, repeats)] if asked.mljar else []
    if asked.autogluon:
        measures.append(against_autogluon(tasks, asked.autogluon, repeats, asked.modes))
    measures += [part for name, part in zip(names, parts, strict=True) if name in asked.only]
    print("| what | target | measured |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for rows in measures:
            for row in rows:
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
