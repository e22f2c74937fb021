"""Charts that set an attribute's groups side by side."""

from fairautoml.base.names import quote
from fairautoml.base.rates import MEAN_PREDICTION, RMSE, SELECTION, Rate
from fairautoml.base.standard import METRICS, Standard
from fairautoml.metrics.curves import Series
from fairautoml.metrics.groups import AttributeFigures, GroupRow, GroupTable
from fairautoml.metrics.periods import Period
from fairautoml.report import charts
from fairautoml.report.charts import Chart, Spec

UNDERPRIVILEGED = "◆"


def rate_charts(table: GroupTable, standard: Standard, reference: str | None) -> list[Chart]:
    if table.label is None:
        return [
            _with_band(
                table, rate, f"{name} by group", name, standard.for_metric(METRICS[key]), reference
            )
            for key, rate, name in (
                ("glr", RMSE, "RMSE"),
                ("mpr", MEAN_PREDICTION, "Mean prediction"),
            )
            if rate.key in table.rows[0].figures
        ]
    parity = standard if SELECTION in standard.metric.rates else standard.for_metric(METRICS["dpr"])
    title = f"Selection rate for {quote(table.label)}"
    selection = _with_band(table, SELECTION, title, "Share selected", parity, reference)
    return [selection, _error_rates(table)] if "fpr" in table.rows[0].figures else [selection]


def calibration_chart(attribute: AttributeFigures, curves: list[Series]) -> Chart:
    groups = {row.name: (place, row) for place, row in enumerate(attribute.tables[0].groups)}
    traces = []
    for series in curves:
        place, row = groups[series.name]
        trace = charts.line(series, charts.group_colour(place), place, "lines+markers")
        traces.append(trace | {"name": _marked(row), "showlegend": True})
    of = "the positive label" if len(attribute.tables) == 1 else "the predicted class"
    return Chart(
        "Calibration by group",
        f"On the dotted line, the stated chance of {of} is right. Below it, the model overrates "
        "that group's chance.",
        traces,
        {
            "xaxis": charts.axis("Stated chance", tickformat=".0%", rangemode="tozero"),
            "yaxis": charts.axis("Observed share", tickformat=".0%", rangemode="tozero"),
            "shapes": [charts.diagonal(0, max((x for s in curves for x in s.x), default=1))],
        },
        charts.height_with_legend(len(traces)),
        wide=True,
    )


def _marked(row: GroupRow) -> str:
    return charts.label(row.name) + f" {UNDERPRIVILEGED}" * row.underprivileged


def _shown(table: GroupTable) -> tuple[list[GroupRow], list[str]]:
    """The groups that are large enough to show, and their colours."""
    places = [place for place, row in enumerate(table.groups) if row.figures]
    return [table.groups[place] for place in places], [
        charts.group_colour(place) for place in places
    ]


def _rate_bars(rows: list[GroupRow], colours: list[str], rate: str) -> Spec:
    values = [row.figures[rate] for row in rows]
    ends = [
        (value or 0, *row.intervals.get(rate, (0, 0)))
        for row, value in zip(rows, values, strict=True)
    ]
    trace = charts.bars(
        [row.name for row in rows],
        [value and float(f"{value:.5g}") for value in values],
        colours,
    )
    trace["marker"]["opacity"] = [0.2 if rate in row.unjudged else 0.65 for row in rows]
    return trace | {
        "width": 0.6,
        "error_x": {
            "array": [float(f"{high - value:.3g}") for value, _, high in ends],
            "arrayminus": [float(f"{value - low:.3g}") for value, low, _ in ends],
            "color": charts.INK,
            "thickness": 1.2,
            "width": 3,
        },
    }


def period_chart(periods: list[Period], place: int, attribute: str, standard: Standard) -> Chart:
    figures = [period.fairness[place] for period in periods]
    whiskers = {
        "array": [f.high and f.high - (f.value or 0) for f in figures],
        "arrayminus": [f.value and f.value - (f.low or 0) for f in figures],
        "color": charts.INK,
        "thickness": 1.2,
    }
    points = {"x": [each.value for each in figures], "y": list(range(len(periods)))}
    fair = (standard.threshold, 1) if standard.metric.is_ratio else (0, standard.threshold)
    return Chart(
        f"{standard.metric.name.capitalize()} for {quote(attribute)}",
        "The green band is fair, and whiskers are 95% intervals. With too few people, no point.",
        [
            {
                "type": "scatter",
                "mode": "markers",
                "marker": {"color": charts.ACCENT, "size": 8},
                "error_x": whiskers,
                "hoverinfo": "x",
                **points,
            }
        ],
        {
            "xaxis": charts.axis(standard.metric.key.upper()),
            "yaxis": charts.named_axis([charts.label(period.name) for period in periods]),
            "shapes": [charts.zone(*fair)],
        },
        charts.height_for(len(periods), 22),
        wide=True,
    )


def _band(
    rates: dict[str, float], standard: Standard, reference: str | None, direction: int
) -> tuple[float, float]:
    """Where every group's rate must lie."""
    top, bar = max(rates.values(), default=0), standard.threshold
    level = rates.get(reference or "", top)
    low, high = (
        (level * bar, level / max(bar, 0.1))
        if standard.metric.is_ratio
        else (level - bar, level + bar)
    )
    if reference not in rates:
        return max(0, low), top
    if standard.favourable is not None:
        low, high = (low, max(top, level)) if direction > 0 else (0, high)
    return max(0, low), high


def _with_band(
    table: GroupTable, of: Rate, title: str, unit: str, standard: Standard, reference: str | None
) -> Chart:
    (rows, colours), rate = _shown(table), of.key
    judged = {row.name: row.figures[rate] or 0 for row in rows if rate not in row.unjudged}
    floor, top = _band(judged, standard, reference, standard.direction(of, 1))
    pale = " Pale bars are not judged." * any(rate in row.unjudged for row in rows)
    ticks = {"tickformat": ".1~%"} if of.is_share else {}
    return Chart(
        title,
        f"A {standard.metric.name} of {standard.bar} means that every bar ends in the green band. "
        f"Whiskers are 95% intervals.{pale}",
        [_rate_bars(rows, colours, rate)],
        {
            "xaxis": charts.axis(unit, rangemode="tozero", **ticks),
            "yaxis": charts.named_axis([_marked(row) for row in rows]),
            "shapes": [charts.zone(floor, top)] if top else [],
        },
        charts.height_for(len(rows), 34),
        wide="fpr" not in table.rows[0].figures,  # nothing stands beside it
    )


def _error_rates(table: GroupTable) -> Chart:
    rows, colours = _shown(table)
    shared = {"tickformat": ".1~%", "rangemode": "tozero", "nticks": 4}
    return Chart(
        f"Error rates for {quote(table.label)}",
        "Left: selected, among those who should not be. Right: missed, among those who should be. "
        "Equalized odds asks for bars of like length on each side.",
        [_rate_bars(rows, colours, "fpr"), _rate_bars(rows, colours, "fnr") | {"xaxis": "x2"}],
        {
            "xaxis": charts.axis("False positive", domain=[0, 0.46], **shared),
            "xaxis2": charts.axis("False negative", domain=[0.54, 1], **shared),
            "yaxis": charts.named_axis([_marked(row) for row in rows]),
        },
        charts.height_for(len(rows), 34),
    )
