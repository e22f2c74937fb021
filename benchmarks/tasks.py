"""The tasks that the benchmarks run: a table, a target, attributes and a metric."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

HERE = Path(__file__).resolve().parent
SAMPLE = HERE.parent / "sample_data" / "adult.csv.gz"
SAMPLE_TASKS = HERE / "tasks.toml"


@dataclass(frozen=True)
class Task:
    name: str
    data: Path
    target: str
    sensitive: list[str]
    metric: str
    threshold: float
    positive: str | None
    more: dict[str, Any]  # `select_rate`, `reference` and `intersect`, where the task has them

    def split(self, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """70% of the rows to train on, and 30% that no model sees."""
        shuffled = pd.read_csv(self.data).sample(frac=1, random_state=seed, ignore_index=True)
        size = len(shuffled) * 7 // 10
        return shuffled.iloc[:size], shuffled.iloc[size:]

    @property
    def options(self) -> list[str]:
        words = [
            f"--target={self.target}",
            f"--metric={self.metric}",
            f"--threshold={self.threshold}",
        ]
        words += [f"--sensitive={name}" for name in self.sensitive]
        for name, value in self.more.items():
            flag = f"--{name.replace('_', '-')}"
            words.append(flag if value is True else f"{flag}={value}")
        words += [f"--favourable={self.positive}"] * ("reference" in self.more)
        return words + [f"--positive={self.positive}"] * (self.positive is not None)


def read_tasks(path: Path) -> list[Task]:
    return [
        Task(
            name,
            path.parent / "data" / entry["data"] if "data" in entry else SAMPLE,
            entry["target"],
            entry["sensitive"],
            entry["metric"],
            entry.get("threshold", 0.25 if entry["metric"].endswith("d") else 0.8),
            entry.get("positive"),
            {
                name: entry[name]
                for name in entry.keys() & {"select_rate", "reference", "intersect"}
            },
        )
        for name, entry in tomllib.loads(path.read_text()).items()
    ]
