"""SHAP values summarized by original column."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.data.features import CategoryFeature, Encoder, Feature, NumberFeature
from fairautoml.metrics.curves import rounded

_DEPENDENCE_PLOTS = 4
_MAX_BINS = 12


@dataclass(frozen=True)
class Dependence:
    """The mean SHAP value in each category or band of one feature."""

    feature: str
    kind: str
    label: str | None  # beyond two classes: the class whose score the feature moves most
    x: list[float] | list[str]
    y: list[float]
    spread: list[float]  # the standard deviation of the rows' values about each mean


@dataclass(frozen=True)
class Importance:
    rows: int
    mean_absolute: dict[str, float]  # largest first
    dependence: list[Dependence]


def summarize(contributions: Array, X: Array, encoder: Encoder, labels: list[str]) -> Importance:
    values = encoder.by_feature(contributions)[:, :-1]
    if values.shape[2] > 1:
        values = values - values.mean(axis=2, keepdims=True)  # what all classes share moves nothing
    by_output = np.abs(values).mean(axis=0)
    order = np.argsort(-by_output.mean(axis=1), kind="stable").tolist()
    plots = []
    for place in order[:_DEPENDENCE_PLOTS]:
        output, feature = int(by_output[place].argmax()), encoder.features[place]
        x, y, spread = _dependence(feature, X[:, encoder.starts[place]], values[:, place, output])
        if x and by_output[place, output] > 0:
            label = labels[output] if len(labels) > 2 else None
            plots.append(Dependence(feature.name, feature.kind, label, x, y, spread))
    return Importance(len(X), {encoder.names[i]: float(by_output[i].mean()) for i in order}, plots)


def _dependence(
    feature: Feature, encoded: Array, values: Array
) -> tuple[list[float] | list[str], list[float], list[float]]:
    is_known = ~np.isnan(encoded)
    encoded, values = encoded[is_known].astype(float), values[is_known]
    bands = encoded.astype(int) if isinstance(feature, CategoryFeature) else _bands(encoded)
    counts = np.bincount(bands)
    shown = np.flatnonzero(counts >= MIN_SHOWN)
    centres, means, squares = (
        np.bincount(bands, each)[shown] / counts[shown] for each in (encoded, values, values**2)
    )
    order: Array = np.arange(len(shown))
    x: list[float] | list[str]
    if isinstance(feature, CategoryFeature):
        order = np.argsort(means[:_MAX_BINS])
        names = [level or "(blank)" for level in feature.levels] + ["(other)"]
        x = [names[code] for code in shown[order]]
    elif isinstance(feature, NumberFeature):
        x = rounded(centres * feature.spread + feature.centre, 6)
    else:
        x = [str(np.datetime64(round(day + feature.centre), "D")) for day in centres]
    return x, rounded(means[order]), rounded(np.sqrt((squares - means**2).clip(0))[order])


def _bands(x: Array) -> Array:
    """Runs of neighbouring values. A common value stands alone, and the others share the rest."""
    _, places, counts = np.unique(x, return_inverse=True, return_counts=True)
    is_common = counts >= max(MIN_SHOWN, len(x) / _MAX_BINS)
    size = max(MIN_SHOWN, counts[~is_common].sum() // _MAX_BINS)
    bands, band, filled = [], 0, 0
    for count, stands_alone in zip(counts, is_common, strict=True):
        if filled >= size or (stands_alone and filled):
            band, filled = band + 1, 0
        bands.append(band)
        filled += max(count, size * stands_alone)
    return np.array(bands, dtype=int)[places]
