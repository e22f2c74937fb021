"""Charts of how one model fits, and of what it leans on."""

from fairautoml.base.names import quote
from fairautoml.metrics.assessment import Performance
from fairautoml.metrics.curves import Series
from fairautoml.metrics.importance import Dependence, Importance
from fairautoml.report import charts
from fairautoml.report.charts import Chart
from fairautoml.training.families.base import LearningCurve

_FEATURES_SHOWN = 15
_MAX_ANNOTATED_CLASSES = 8


def fit_charts(performance: Performance, labels: list[str]) -> list[Chart]:
    found, curves = [], performance.curves
    if performance.confusion:
        found += [
            _confusion(performance.confusion, labels, as_shares) for as_shares in (False, True)
        ]
    if "roc" in curves:
        found += [_roc(curves["roc"]), _precision_recall(curves["precision_recall"])]
    if "actual" in curves:
        found += [_against_actual(curves["actual"][0]), _residuals(curves["residuals"][0])]
    return found


def _confusion(counts: list[list[int]], labels: list[str], as_shares: bool) -> Chart:
    shares = [[round(count / (sum(row) or 1), 5) for count in row] for row in counts]
    names, cell = [charts.label(name, 14) for name in labels], "%{z:.0%}" if as_shares else "%{z:,}"
    trace = {
        "type": "heatmap",
        "z": shares if as_shares else counts,
        "zmin": 0,
        "colorscale": [[0, "#f3f7fa"], [1, "#08507d"]],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "hovertemplate": f"{cell}<extra></extra>",
        "texttemplate": cell if len(labels) <= _MAX_ANNOTATED_CLASSES else "",
    }
    return Chart(
        "Confusion matrix, normalized" if as_shares else "Confusion matrix",
        "Each row adds up to 100%: where the members of that class ended up."
        if as_shares
        else "Counts of rows. Those on the diagonal were predicted rightly.",
        [trace],
        {
            "xaxis": charts.axis("Predicted", **charts.named_axis(names, downwards=False)),
            "yaxis": charts.axis("Actual", **charts.named_axis(names)),
        },
        max(240, charts.height_for(len(labels) + 3, 22)),
    )


def _by_class(
    title: str, caption: str, curves: list[Series], x: str, y: str, **layout: object
) -> Chart:
    colours = (
        [charts.group_colour(i) for i in range(len(curves))] if curves[1:] else [charts.ACCENT]
    )
    return Chart(
        title,
        caption + " Each class is set against the rest." * (len(curves) > 1),
        [charts.line(series, colours[place], place) for place, series in enumerate(curves)],
        {"xaxis": charts.axis(x, range=[0, 1]), "yaxis": charts.axis(y, range=[0, 1.02]), **layout},
        charts.height_with_legend(len(curves)),
    )


def _roc(curves: list[Series]) -> Chart:
    caption = (
        "Each point is one cut-off. Closer to the top left is better; the dotted line is chance."
    )
    axes = "False positive rate", "True positive rate"
    return _by_class("ROC curve", caption, curves, *axes, shapes=[charts.diagonal(0, 1)])


def _precision_recall(curves: list[Series]) -> Chart:
    caption = (
        "How often a selection is right, as more of the true cases are found. Higher is better."
    )
    return _by_class("Precision and recall", caption, curves, "Recall", "Precision")


def _against_actual(series: Series) -> Chart:
    band = {
        "type": "scatter",
        "mode": "none",
        "x": series.x + series.x[::-1],
        "y": (series.low or []) + (series.high or [])[::-1],
        "fill": "toself",
        "fillcolor": "rgba(0, 114, 178, 0.14)",
        "hoverinfo": "skip",
    }
    return Chart(
        "Predicted against actual",
        "The mean outcome in each band of predictions, with one standard deviation either side. "
        "On the dotted line, predictions are right on average.",
        [band, charts.line(series, charts.ACCENT, mode="lines+markers")],
        {
            "xaxis": charts.axis("Predicted"),
            "yaxis": charts.axis("Actual"),
            "showlegend": False,
            "shapes": [charts.diagonal(min(series.x), max(series.x))] if series.x else [],
        },
    )


def _residuals(series: Series) -> Chart:
    return Chart(
        "Residuals",
        "A narrow peak at zero is best. The outer bars take in all larger errors; bars of fewer "
        "than five rows are left out.",
        [{"type": "bar", "x": series.x, "y": series.y, "marker": {"color": charts.ACCENT}}],
        {
            "xaxis": charts.axis("Actual minus predicted"),
            "yaxis": charts.axis("Rows"),
            "bargap": 0.06,
        },
    )


def learning_chart(curve: LearningCurve, loss_name: str) -> Chart:
    caption = "A training loss far below the held-out one means that the model memorizes its rows."
    losses = {"Training": curve.training, "Held out": curve.validation}
    colours = [charts.LIGHT, charts.ACCENT]
    if not curve.unit:
        trace = charts.bars(list(losses), [values[0] for values in losses.values()], colours)
        layout = {"xaxis": charts.axis(loss_name), "yaxis": charts.named_axis(list(losses))}
        return Chart(
            "Training and held-out loss", caption, [trace], layout, charts.height_for(2), wide=True
        )
    steps = [float(step) for step in curve.steps]
    traces = [
        charts.line(Series(name, steps, [float(f"{each:.4g}") for each in values]), colour)
        for (name, values), colour in zip(losses.items(), colours, strict=True)
    ]
    layout = {"xaxis": charts.axis(curve.unit.capitalize()), "yaxis": charts.axis(loss_name)}
    return Chart("Learning curve", caption, traces, layout, wide=True)


def shap_charts(importance: Importance) -> list[Chart]:
    return [importance_chart(importance), *map(_dependence_chart, importance.dependence)]


def importance_chart(importance: Importance) -> Chart:
    top = dict(list(importance.mean_absolute.items())[:_FEATURES_SHOWN])
    return Chart(
        "SHAP importance",
        f"How far each column moves the score, on average over {importance.rows:,} rows.",
        [charts.bars(list(top), [float(f"{each:.3g}") for each in top.values()], charts.ACCENT)],
        {
            "xaxis": charts.axis("Mean absolute SHAP value"),
            "yaxis": charts.named_axis([charts.label(name) for name in top]),
        },
        charts.height_for(len(top), 20),
        wide=True,
    )


def _dependence_chart(plot: Dependence) -> Chart:
    title = f"Effect of {quote(plot.feature)}" + (f" on {quote(plot.label)}" if plot.label else "")
    caption = (
        "The mean SHAP value of people with like values, and one standard deviation either side. "
        "Above zero, the column raises the score."
    )
    whiskers = {"array": plot.spread, "color": charts.GREY, "thickness": 1, "width": 2}
    effect = charts.axis("Mean SHAP value", zeroline=True)
    if plot.kind == "category":
        names = [str(name) for name in plot.x]
        layout = {
            "xaxis": effect,
            "yaxis": charts.named_axis([charts.label(name) for name in names]),
        }
        return Chart(
            title,
            caption,
            [charts.bars(names, plot.y, charts.ACCENT) | {"error_x": whiskers}],
            layout,
        )
    # Not joined by a line, which would claim to know the effect between them.
    trace = charts.line(Series("", [], plot.y), charts.ACCENT, mode="markers")
    trace |= {"x": plot.x, "error_y": whiskers}
    return Chart(title, caption, [trace], {"xaxis": charts.axis(plot.feature), "yaxis": effect})
