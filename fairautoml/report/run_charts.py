"""Charts that compare all the models of a run."""

from collections.abc import Container

from fairautoml.base.names import quote
from fairautoml.report import charts
from fairautoml.report.charts import Chart, Spec
from fairautoml.search.record import ModelRecord, RunRecord

Point = tuple[float | None, float]


def tradeoff_charts(run: RunRecord) -> list[Chart]:
    return [_tradeoff(run, place, name) for place, name in enumerate(run.data.groups)]


def search_charts(run: RunRecord) -> list[Chart]:
    return [_by_iteration(run), _by_family(run), _correlations(run)]


def _markers(
    models: list[ModelRecord], points: dict[str, Point], faded: Container[str] = ()
) -> list[Spec]:
    """A point for each model, in its mitigation's colour. A click opens the model's page."""
    traces = []
    for mitigation, (colour, symbol) in charts.MITIGATION_STYLES.items():
        if names := [model.name for model in models if model.mitigation == mitigation]:
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": mitigation or "No mitigation",
                    "x": [points[name][0] for name in names],
                    "y": [points[name][1] for name in names],
                    "customdata": names,
                    "hovertemplate": "%{customdata}<br>%{x:.3~f}, %{y:.4~r}<extra></extra>",
                    "marker": {
                        "color": colour,
                        "symbol": symbol,
                        "size": 9,
                        "opacity": [0.35 if name in faded else 1 for name in names],
                        "line": {"color": "white", "width": 0.5},
                    },
                }
            )
    return traces


def _ring(point: Point) -> Spec:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Best model",
        "x": [point[0]],
        "y": [point[1]],
        "hoverinfo": "skip",
        "marker": {"symbol": "circle-open", "size": 20, "color": charts.INK, "line": {"width": 2}},
    }


def _tradeoff(run: RunRecord, place: int, attribute: str) -> Chart:
    standard = run.standard
    points = {
        m.name: (m.assessment.by_attribute(standard)[place].value, m.loss) for m in run.models
    }
    ties = [
        end
        for m in run.distinct
        if m.twin
        for end in (points[m.twin], points[m.name], (None, None))
    ]
    traces: list[Spec] = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [x for x, _ in ties],
            "y": [y for _, y in ties],
            "line": {"color": "#d9dde2", "width": 1},
            "hoverinfo": "skip",
            "showlegend": False,
        }
    ]
    caption = "Lower is better, and the green zone is fair. Grey lines tie each model to its twin."
    faded = {m.name for m in run.models if standard.meets(points[m.name][0]) and not m.status.meets}
    if faded:
        caption += " A pale point fails on another attribute, or is not a useful model."
    if curve := run.cost_curve:
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "name": "Cost of each step",
                "hoverinfo": "skip",  # or it would take the click from the twin's point
                "x": [point.fairness[place] for point in curve.points],
                "y": [point.loss for point in curve.points],
                "line": {
                    "color": charts.MITIGATION_STYLES[curve.mitigation][0],
                    "dash": "dot",
                    "width": 2,
                },
            }
        )
        caption += (
            f" The dotted curve is {curve.twin} under more and more {curve.mitigation}; it is "
            "tuned on the rows that it is measured on, so take it as a guide."
        )
    values = [x or 0 for x, _ in points.values()]
    if standard.metric.is_ratio:
        fair, ends = (
            (standard.threshold, 1.0),
            [max(0, min(*values, standard.threshold) - 0.05), 1.02],
        )
    else:
        fair, ends = (0.0, standard.threshold), [-0.005, max(*values, standard.threshold) + 0.03]
    return Chart(
        f"Loss against fairness for {quote(attribute)}",
        caption,
        [*traces, *_markers(run.distinct, points, faded), _ring(points[run.best])],
        {
            "xaxis": charts.axis(standard.metric.name.capitalize(), range=ends),
            "yaxis": charts.axis(run.loss_name),
            "shapes": [charts.zone(*fair)],
        },
        height=420,
        wide=True,
    )


def _by_iteration(run: RunRecord) -> Chart:
    models = [model for model in run.models if model.strength != 0]
    points: dict[str, Point] = {m.name: (number, m.loss) for number, m in enumerate(models, 1)}
    return Chart(
        "Loss by iteration",
        "Each model, in the order of the search. Lower is better.",
        [*_markers(models, points), _ring(points[run.best])],
        {"xaxis": charts.axis("Iteration", tickformat="d"), "yaxis": charts.axis(run.loss_name)},
        height=320,
    )


def _by_family(run: RunRecord) -> Chart:
    by_loss = sorted(run.distinct, key=lambda model: model.loss)
    families = list(dict.fromkeys(model.family for model in by_loss))
    box = {
        "type": "box",
        "orientation": "h",
        "x": [model.loss for model in by_loss],
        "y": [families.index(model.family) for model in by_loss],
        "boxpoints": "all",
        "pointpos": 0,
        "jitter": 0,
        "hoverinfo": "x",
        "marker": {"color": charts.INK, "size": 4},
        "line": {"color": charts.GREY, "width": 1},
        "fillcolor": "#e8ebee",
    }
    return Chart(
        "Loss by family",
        "Each dot is a model, mitigated or not, and a box spans the middle half. Left is better.",
        [box],
        {"xaxis": charts.axis(run.loss_name), "yaxis": charts.named_axis(families)},
        height=320,
    )


def _correlations(run: RunRecord) -> Chart:
    places = [place for place, model in enumerate(run.models) if model.strength != 0]
    names = [run.models[place] for place in places]
    numbers = [str(number) for number in range(1, len(names) + 1)]
    short = [
        f"{n}. {m.twin or m.name}{f' {_initials(m)}' if m.twin else ''}"
        for n, m in zip(numbers, names, strict=True)
    ]
    trace = {
        "type": "heatmap",
        "z": [[run.correlations[row][column] for column in places] for row in places],
        "zmax": 1,
        "colorscale": [[0, "#f3f7fa"], [1, "#08507d"]],
        "colorbar": {"thickness": 10, "outlinewidth": 0, "tickformat": ".2f"},
        "xgap": 1,
        "ygap": 1,
        "hovertemplate": "%{y} and %{x}: %{z:.2f}<extra></extra>",
    }
    across = {"tickvals": list(range(len(names)))[::3], "ticktext": numbers[::3], "tickangle": 0}
    return Chart(
        "How alike the models' predictions are",
        "Spearman correlation. The darker a square, the more alike two models rank people. "
        "Capitals after a name are its mitigation's initials.",
        [trace],
        {"xaxis": charts.axis("Model, by its number", **across), "yaxis": charts.named_axis(short)},
        charts.height_for(len(names), 17),
        wide=True,
    )


def _initials(model: ModelRecord) -> str:
    return "".join(filter(str.isupper, model.mitigation or ""))
