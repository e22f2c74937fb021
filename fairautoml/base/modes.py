"""The modes: everything that a wider search changes."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Mode:
    name: str
    folds: int
    row_scale: float  # stretches the sizes at which folds get fewer and fits are sampled
    unscreened_rows: int  # up to these, settings are compared on all the folds
    screening_rows: int
    grid_share: float  # of each family's settings, likeliest first
    finalists: int  # settings of each family that reach the leaderboard
    slowness: float  # divides the boosters' learning rate
    max_rounds: int
    trees: int
    tree_rows: int
    tree_leaves: int
    mitigations: tuple[str, ...]
    tries: int  # strengths at which a refit is tried
    tunes_losers: bool  # whether a variant that cannot win is still fitted in full, and tuned
    segment_mode: str  # the mode whose booster estimates the correction's segments
    explained_rows: int


_USUAL = ("ScoreCorrection", "SampleWeighting", "MCSelection")
_WIDER = (*_USUAL, "Reduction")
_NAMES = ("basic", "intermediate", "advanced")
_TABLE: dict[str, tuple[Any, ...]] = {
    "name": _NAMES,
    "folds": (5, 5, 10),
    "row_scale": (1, 3, 8),
    "unscreened_rows": (5000, 10_000, 20_000),
    "screening_rows": (8000, 40_000, 120_000),
    "grid_share": (0.3, 0.75, 1),
    "finalists": (1, 2, 3),
    "slowness": (1, 1.7, 3),
    "max_rounds": (240, 600, 1200),
    "trees": (32, 100, 200),
    "tree_rows": (4000, 10_000, 30_000),
    "tree_leaves": (96, 256, 512),
    "mitigations": (_USUAL, _WIDER, _WIDER),
    "tries": (3, 4, 5),
    "tunes_losers": (False, True, True),
    "segment_mode": ("basic", "intermediate", "intermediate"),
    "explained_rows": (80, 200, 400),
}
MODES = {
    name: Mode(**{setting: values[place] for setting, values in _TABLE.items()})
    for place, name in enumerate(_NAMES)
}
