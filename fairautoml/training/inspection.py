"""Check each feature against the attributes and the target: copies, proxies and leaks."""

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.names import quote
from fairautoml.data.features import CategoryFeature, Feature, Surprises
from fairautoml.data.groups import Attribute
from fairautoml.data.numbers import read_numbers
from fairautoml.data.table import Column
from fairautoml.data.target import Target
from fairautoml.metrics.dependence import (
    bin_feature,
    correlation_beyond_chance,
    crosstab,
    discretize,
    explained_share,
    explained_variance,
    spearman,
)

_SAMPLE_ROWS = 20_000
_FINE_BINS = 100
_COPY = 0.9  # the share explained when about 98% of rows agree
_LEAK = 0.9
_LEAK_ACCURACY = 0.95
_SAME_ORDER = 0.99
_MIN_ROWS = 30
_PROXIES_SHOWN = 8


class Inspector:
    def __init__(
        self, y: Array, target: Target, sensitive: list[Column], attributes: list[Attribute]
    ) -> None:
        self.target, self.attributes = target, attributes
        self.warnings: list[str] = []
        self._proxies: dict[str, dict[str, float]] = {each.name: {} for each in attributes}
        self._rows = np.sort(np.random.default_rng(0).permutation(len(y))[:_SAMPLE_ROWS])
        self._y = y[self._rows]
        # A banded attribute is copied by whatever copies its numbers.
        self._values = [
            read_numbers(column).values()[self._rows]
            if attribute.cuts
            else np.where(attribute.codes < len(attribute.groups), attribute.codes, np.nan)[
                self._rows
            ]
            for column, attribute in zip(sensitive, attributes, strict=True)
        ]
        self._fine = [discretize(values, _FINE_BINS) for values in self._values]

    def inspect(self, feature: Feature, column: Column) -> str | None:
        """Record what the feature gives away. Returns the attribute that it copies, if any."""
        sample = column.take(self._rows)
        values = feature.encode(sample, Surprises())[0]
        is_category = isinstance(feature, CategoryFeature)
        fine = bin_feature(values, is_category, _FINE_BINS)
        for attribute, own, own_fine in zip(self.attributes, self._values, self._fine, strict=True):
            # A blank may be a gap in a copy, or one of its values, as beside a tick.
            is_known = ~np.isnan(own)
            is_fixed = any(
                explained_share(crosstab(own_fine[rows], fine[rows])) >= _COPY
                for rows in (is_known, is_known & ~_is_blank(feature, values))
                if rows.sum() >= min(_MIN_ROWS, len(values))
            )
            if is_fixed or (attribute.cuts and not is_category and _in_same_order(own, values)):
                return attribute.name
        coarse = bin_feature(values, is_category)
        for attribute in self.attributes:
            counts = crosstab(coarse, attribute.codes[self._rows])[:, : len(attribute.groups)]
            self._proxies[attribute.name][feature.name] = correlation_beyond_chance(counts)
        if self._gives_away_target(values, fine, is_category):
            self.warnings.append(
                f"{quote(feature.name)} all but gives away {quote(self.target.name)}. If it is not "
                "known before the outcome, leave it out with --exclude."
            )
        return None

    def strongest_proxies(self) -> dict[str, dict[str, float]]:
        return {
            attribute: dict(sorted(found.items(), key=lambda item: -item[1])[:_PROXIES_SHOWN])
            for attribute, found in self._proxies.items()
        }

    def _gives_away_target(self, values: Array, fine: Array, is_category: bool) -> bool:
        if self.target.labels:
            counts = crosstab(fine, self._y)
            is_mostly_right = counts.max(axis=1).sum() >= _LEAK_ACCURACY * len(fine)
            return explained_share(counts) >= (_LEAK / 2 if is_mostly_right else _LEAK)
        if is_category:
            return explained_variance(fine, self._y) >= _LEAK
        return _in_same_order(self._y, values)


def _is_blank(feature: Feature, values: Array) -> Array:
    if isinstance(feature, CategoryFeature) and "" in feature.levels:
        return values == feature.levels.index("")
    return np.isnan(values)


def _in_same_order(a: Array, b: Array) -> bool:
    known = ~np.isnan(a) & ~np.isnan(b)
    return known.sum() >= _MIN_ROWS and abs(spearman(a[known], b[known]) or 0) >= _SAME_ORDER
