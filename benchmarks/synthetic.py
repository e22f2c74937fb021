"""Tables of any size and shape, with an unfair outcome to mitigate."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

_LEVELS = (3, 8, 20, 60, 300)


def write_table(
    path: Path, rows: int, columns: int = 30, classes: int = 2, groups: int = 2
) -> None:
    """A third each of decimals (with blanks), whole numbers and text, then group and outcome."""
    rng = np.random.default_rng(0)
    group = rng.integers(groups, size=rows)
    lean = 2 * group / (groups - 1) - 1
    table, signal = {}, 0.5 * lean
    for place in range(columns):
        hidden = rng.normal(size=rows) + 0.6 * lean * (place < 3)
        signal = signal + (hidden if place % 2 else np.sin(2 * hidden)) / (1 + place / 3)
        if place % 3 == 0:
            table[f"amount_{place}"] = np.where(
                rng.random(rows) < 0.03, np.nan, np.exp(hidden).round(3)
            )
        elif place % 3 == 1:
            table[f"count_{place}"] = (40 + 10 * hidden).astype(int)
        else:
            levels = _LEVELS[place // 3 % len(_LEVELS)]
            codes = np.clip((hidden + 3) / 6 * levels, 0, levels - 1).astype(int)
            table[f"kind_{place}"] = pd.Categorical.from_codes(
                codes, [f"k{n}" for n in rng.permutation(levels)]
            )
    signal = (
        signal
        + 0.4 * np.sign(table["count_1"] - 40) * np.sign(table["count_4"] - 40)
        + rng.logistic(size=rows)
    )
    table["group"] = pd.Categorical.from_codes(group, [f"g{n}" for n in range(groups)])
    table["outcome"] = pd.qcut(signal, classes, labels=False) if classes > 2 else (signal > 1) * 1
    unquoted = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(pd.DataFrame(table)), path, unquoted)
