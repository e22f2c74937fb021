"""What every fitted model offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np

from fairautoml.base.arrays import Array

Spec = dict[str, Any]


# Each kind is imported only when a model file has one, as its learner is slow to load.
_KINDS = {
    "blend": "Blend",
    "corrected": "Corrected",
    "forest": "Forest",
    "lightgbm": "LightGBMTrees",
    "linear": "Linear",
    "xgboost": "XGBoostTrees",
}


@dataclass
class Store:
    """The members of a model file, by name."""

    members: dict[str, bytes] = field(default_factory=dict)

    def add(self, suffix: str, content: bytes) -> str:
        name = f"learners/{len(self.members)}.{suffix}"
        self.members[name] = content
        return name

    def restore(self, spec: Spec) -> "Predictor":
        name = _KINDS[spec["kind"]]
        kind: type[Predictor] = getattr(import_module(f"{__package__}.{spec['kind']}"), name)
        return kind.restore(spec, self)


class Predictor(ABC):
    """Works on the encoded matrix, on one thread."""

    @abstractmethod
    def scores(self, X: Array) -> Array:
        """Shape (rows, outputs); `metrics.scores` says what the outputs are."""

    def member_scores(self, X: Array) -> list[Array]:
        """The scores of each fold's model, where what ships is their mean."""
        return [self.scores(X)]

    @abstractmethod
    def contributions(self, X: Array) -> Array:
        """SHAP values, of shape (rows, columns + 1, outputs), which add up to the scores.

        The last along the middle axis is the base value.
        """

    @abstractmethod
    def save(self, store: Store) -> Spec: ...

    @classmethod
    @abstractmethod
    def restore(cls, spec: Spec, store: Store) -> Self: ...


def row_blocks(X: Array, rows: int) -> Iterator[Array]:
    """So many rows at a time, so that the copies made of them stay small."""
    return (X[start : start + rows] for start in range(0, len(X), rows))


def fold_by_fold(members: Sequence[Sequence[Array]]) -> list[list[Array]]:
    """Several predictors' member scores, by fold. One with a single member serves in each."""
    return [[own[n % len(own)] for own in members] for n in range(max(map(len, members)))]


@dataclass(frozen=True)
class BoostedTrees(Predictor):
    """The mean of one booster for each fold, each kept in its library's own format."""

    kind: ClassVar[str]
    suffix: ClassVar[str]
    saved: list[bytes]
    # A regression is fitted to the standardized target, as boosters work in float32.
    centre: float
    spread: float

    @abstractmethod
    def _load(self, saved: bytes) -> Any: ...

    @abstractmethod
    def _predict(self, booster: Any, X: Array) -> Array: ...

    @abstractmethod
    def _explain(self, booster: Any, X: Array) -> Array: ...

    @abstractmethod
    def _join(self) -> bytes:
        """One booster with the trees of all the folds."""

    @cached_property
    def boosters(self) -> list[Any]:
        return [self._load(each) for each in self.saved]

    @cached_property
    def _joined(self) -> Any:
        """A call costs more than a row does, so prediction makes one call for all the folds."""
        return self._load(self._join())

    @cached_property
    def _surplus(self) -> Array | float:
        """What the joined booster's score has beyond the sum of the folds' scores."""
        return 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.saved, self.centre, self.spread)

    def member_scores(self, X: Array) -> list[Array]:
        parts = (self._predict(booster, X).astype(float) for booster in self.boosters)
        return [part.reshape(len(X), -1) * self.spread + self.centre for part in parts]

    def scores(self, X: Array) -> Array:
        total = self._predict(self._joined, X).astype(float).reshape(len(X), -1) - self._surplus
        return total * (self.spread / len(self.saved)) + self.centre

    def contributions(self, X: Array) -> Array:
        parts = [self._explain(booster, X) for booster in self.boosters]
        mean = np.mean(parts, axis=0, dtype=float) * self.spread
        values = mean.reshape(len(X), -1, X.shape[1] + 1).transpose(0, 2, 1)
        values[:, -1] += self.centre
        return values

    def save(self, store: Store) -> Spec:
        files = [store.add(self.suffix, each) for each in self.saved]
        return {"kind": self.kind, "files": files, "centre": self.centre, "spread": self.spread}

    @classmethod
    def restore(cls, spec: Spec, store: Store) -> Self:
        return cls([store.members[name] for name in spec["files"]], spec["centre"], spec["spread"])
