"""What all charts share. A chart is a plain plotly specification, drawn in the browser.

Plotly's own objects would validate each of several hundred charts, which takes seconds; the
tests run that validation instead.
"""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from fairautoml.base.names import shortened
from fairautoml.metrics.curves import Series

Spec = dict[str, Any]

INK, GREY, LIGHT, ACCENT = "#1d2733", "#66707c", "#c3c9d0", "#0072b2"
FAIR_ZONE = "rgba(0, 158, 115, 0.14)"
# Okabe and Ito's colours for mitigations, and Paul Tol's for groups and classes.
MITIGATION_STYLES = {
    None: (GREY, "circle"),
    "ScoreCorrection": ("#0072b2", "diamond"),
    "SampleWeighting": ("#e69f00", "square"),
    "MCSelection": ("#cc79a7", "triangle-up"),
    "Reduction": ("#d55e00", "triangle-down"),
}
_GROUP_COLOURS = (
    "#332288",
    "#cc6677",
    "#88ccee",
    "#999933",
    "#44aa99",
    "#882255",
    "#ddcc77",
    "#117733",
    "#aa4499",
)
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
_LABEL_CHARACTERS = 24
_LEGEND_ROW = 20
_LINE = 15


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str  # how to read it
    traces: list[Spec]
    layout: Spec
    height: int = 280  # at one line to a name
    wide: bool = False

    @property
    def full_height(self) -> int:
        """With room for names that are wrapped."""
        names = self.layout.get("yaxis", {}).get("ticktext", [])
        lines = max((name.count("<br>") for name in names), default=0)
        legend = sum(trace.get("name", "").count("<br>") for trace in self.traces)
        return self.height + _LINE * (lines * len(names) + legend)

    @property
    def json(self) -> Markup:
        """Safe inside a script element."""
        spec = {"data": self.traces, "layout": self.layout}
        return htmlsafe_json_dumps(spec, separators=(",", ":"), allow_nan=False)


def text(words: str, most: int = 200) -> str:
    """Users' text for plotly, which would otherwise read tags in it."""
    return html.escape(shortened(words, most), quote=False)


def label(words: str, width: int = _LABEL_CHARACTERS) -> str:
    """Wrapped, not cut, so that two names never read alike."""
    return "<br>".join(map(text, textwrap.wrap(shortened(words, 200), width)))


def group_colour(place: int) -> str:
    return _GROUP_COLOURS[place % len(_GROUP_COLOURS)]


def axis(title: str, **more: Any) -> Spec:
    return {"title": {"text": text(title, 50)}, **more}


def named_axis(names: Sequence[str], downwards: bool = True) -> Spec:
    """Names at positions 0, 1, 2...: plotly would take 007 or 2020-01 for a number or a date."""
    ends = [-0.6, len(names) - 0.4]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": list(names),
        "range": ends[::-1] if downwards else ends,
        "showgrid": False,
    }


def line(series: Series, colour: str, place: int = 0, mode: str = "lines") -> Spec:
    dash = _DASHES[place // len(_GROUP_COLOURS) % len(_DASHES)]
    return {
        "type": "scatter",
        "mode": mode,
        "name": label(series.name),
        "x": series.x,
        "y": series.y,
        "line": {"color": colour, "width": 2, "dash": dash},
        "marker": {"size": 6},
    }


def diagonal(low: float, high: float) -> Spec:
    ends = {"x0": low, "y0": low, "x1": high, "y1": high}
    return {"type": "line", "layer": "below", "line": {"color": LIGHT, "dash": "dot"}, **ends}


def zone(low: float, high: float) -> Spec:
    """A green band from the top of the chart to the bottom."""
    ends = {"x0": low, "x1": high, "y0": 0, "y1": 1, "yref": "paper"}
    return {"type": "rect", "layer": "below", "fillcolor": FAIR_ZONE, "line": {"width": 0}, **ends}


def bars(names: Sequence[str], values: Sequence[float | None], colour: str | list[str]) -> Spec:
    return {
        "type": "bar",
        "orientation": "h",
        "x": list(values),
        "y": list(range(len(names))),
        "hovertext": [text(name) for name in names],
        "hoverinfo": "text+x",
        "marker": {"color": colour},
        "showlegend": False,
    }


def height_for(rows: int, each: int = 26) -> int:
    return max(150, 70 + each * rows)


def height_with_legend(entries: int) -> int:
    return 280 + _LEGEND_ROW * (entries // 3)
