"""SHAP values summarized by original column."""

from dataclasses import dataclass

import numpy as np

from fairautoml.base.arrays import Array
from fairautoml.base.limits import MIN_SHOWN
from fairautoml.data.features import CategoryFeature, Encoder, Feature, NumberFeature
from fairautoml.metrics.curves import binned_means, rounded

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
        x, y = _dependence(feature, X[:, encoder.starts[place]], values[:, place, output])
        if x and by_output[place, output] > 0:
            label = labels[output] if len(labels) > 2 else None
            plots.append(Dependence(feature.name, feature.kind, label, x, y))
    return Importance(len(X), {encoder.names[i]: float(by_output[i].mean()) for i in order}, plots)


def _dependence(
    feature: Feature, encoded: Array, values: Array
) -> tuple[list[float] | list[str], list[float]]:
    if isinstance(feature, CategoryFeature):
        codes = encoded.astype(int)
        counts = np.bincount(codes)
        shown = np.flatnonzero(counts >= MIN_SHOWN)[:_MAX_BINS]
        means = np.bincount(codes, values)[shown] / counts[shown]
        names = [level or "(blank)" for level in feature.levels] + ["(other)"]
        return [names[code] for code in shown[np.argsort(means)]], rounded(np.sort(means))
    known = ~np.isnan(encoded)
    bins = min(_MAX_BINS, int(known.sum()) // (2 * MIN_SHOWN))
    series = binned_means("", encoded[known].astype(float), values[known], bins)
    if isinstance(feature, NumberFeature):
        return rounded(np.array(series.x) * feature.spread + feature.centre, 6), series.y
    days = np.round(np.array(series.x) + feature.centre).astype("int64").astype("datetime64[D]")
    return [str(day) for day in days], series.y
