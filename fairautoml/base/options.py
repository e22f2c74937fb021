"""What the user asked for. Each option is declared here once, with its parser and its help.

The commands' flags and the estimators' docstrings are made from these declarations.
"""

import inspect
import math
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, TypeVar

from fairautoml.base import parsers
from fairautoml.base.errors import KEYWORDS, FairAutoMLError, with_keywords
from fairautoml.base.modes import MODES
from fairautoml.base.names import listed
from fairautoml.base.rates import TASKS
from fairautoml.base.standard import METRICS, Standard, find_metric

Documented = TypeVar("Documented", bound=Callable[..., Any])


@dataclass(frozen=True)
class Option:
    help: str
    typed: Any  # as the command line gives it: str, int, float, bool or list[str]
    parse: parsers.Parser
    metavar: str | None = None
    default: str = ""  # in words, where None stands for it
    topic: str = ""  # its heading in a command's help


def _option(value: Any, *declared: Any, **more: Any) -> Any:
    return field(default_factory=lambda: value, metadata={"option": Option(*declared, **more)})


TOPICS = FAIRNESS, SELECTING, COLUMNS, SEARCH = (
    "What fair means",
    "Who is selected",
    "Rows and columns",
    "The search",
)
_fairness, _selecting, _columns, _search = (partial(_option, topic=each) for each in TOPICS)


@dataclass(frozen=True)
class Options:
    metric: str | None = _option(
        None,
        f"What is compared: {listed(list(METRICS), len(METRICS), 'or')}.",
        str,
        lambda flag, value: find_metric(str(value)).key,
        "NAME",
        "dpr; glr for regression",
    )
    threshold: float | None = _option(
        None,
        "The bar for fair.",
        float,
        parsers.number(float, lambda x: 0 <= x <= 1, "a number from 0 to 1"),
        default="ratios 0.8; dpd and eod 0.25; eopd and fprd 0.1",
    )
    underprivileged: tuple[str, ...] = _fairness(
        (), "Groups to follow, as in female or race=Other.", list[str], parsers.texts, "GROUP"
    )
    reference: tuple[str, ...] = _fairness(
        (),
        "The group that each other is compared with, as in race=White.",
        list[str],
        parsers.texts,
        "GROUP",
        "every pair is compared",
    )
    favourable: str | None = _fairness(
        None,
        "The label that people want; high or low for a regression. "
        "With --reference, only gaps against a group count.",
        str,
        parsers.text,
        "LABEL",
    )
    intersect: bool = _fairness(
        False, "Judge and mitigate combinations of the attributes too.", bool, parsers.switch
    )
    bands: Mapping[str, tuple[float, ...]] = _fairness(
        {},
        "Cut points for a numeric attribute, as in age=25,60.",
        list[str],
        parsers.bands,
        "COLUMN=CUTS",
        "quartiles",
    )
    min_group: int = _fairness(
        30,
        "The fewest people on which a rate is judged.",
        int,
        parsers.number(int, lambda x: x >= 1, "a whole number, 1 or more"),
        default="30",
    )
    strict: bool = _fairness(False, "Never settle for a borderline model.", bool, parsers.switch)
    lenient: bool = _fairness(
        False, "Choose by the figure alone, whatever its interval.", bool, parsers.switch
    )
    positive: str | None = _selecting(
        None,
        "The label that counts as selected.",
        str,
        parsers.text,
        "LABEL",
        "the word for yes; in training, else the rarer",
    )
    select_rate: float | None = _selecting(
        None,
        "Select this share of people, as in 0.05.",
        float,
        parsers.number(float, lambda x: 0 < x < 1, "a share between 0 and 1"),
        "SHARE",
    )
    cutoff: float | None = _selecting(
        None,
        "Select those whose probability, or in an audit whose score, is above this.",
        float,
        parsers.number(float, math.isfinite, "a number"),
        default="in training 0.5, or lower if positives are rare",
    )
    task: str | None = _columns(
        None, f"{listed(TASKS, last='or')}.", str, parsers.one_of(TASKS), "NAME", "detected"
    )
    time: str | None = _columns(
        None, "A date or number; the latest fifth are the test rows.", str, parsers.text, "COLUMN"
    )
    exclude: tuple[str, ...] = _columns(
        (), "Columns to leave out.", list[str], parsers.texts, "COLUMN"
    )
    categorical: tuple[str, ...] = _columns(
        (), "Columns to read as categories, exactly as spelt.", list[str], parsers.texts, "COLUMN"
    )
    monotone: Mapping[str, str] = _columns(
        {},
        "The one way that the prediction may move as a column rises, as in debt=down.",
        list[str],
        parsers.directions,
        "COLUMN=WAY",
    )
    families: tuple[str, ...] = _search(
        (),
        "Some of Linear, DecisionTree, RandomForest, ExtraTrees, XGBoost, LightGBM, Blend.",
        list[str],
        parsers.words,
        "NAMES",
        "all",
    )
    mitigations: tuple[str, ...] | None = _search(
        None,
        "Some of ScoreCorrection, SampleWeighting, MCSelection, Reduction; or none.",
        list[str],
        parsers.words,
        "NAMES",
        "those of the mode",
    )
    mode: str = _search(
        "basic",
        f"How wide a search: {listed(list(MODES), last='or')}.",
        str,
        parsers.one_of(list(MODES)),
        "NAME",
        "basic",
    )
    time_limit: float | None = _search(
        None,
        "End the search after so many seconds, with what it has.",
        float,
        parsers.number(float, lambda x: 0 < x < math.inf, "a positive number of seconds"),
        "SECONDS",
    )
    seed: int = _search(0, "One seed gives one result.", int, parsers.seed, default="0")
    jobs: int | None = _search(
        None,
        "Cores to use; -2 is all but one.",
        int,
        parsers.number(int, lambda x: x != 0, "a whole number of cores, or -1 for all"),
        default="all",
    )
    scheduler: str | None = _search(
        None, "Run the search on the Dask scheduler at this address.", str, parsers.text, "ADDRESS"
    )

    def __post_init__(self) -> None:
        if self.cutoff is not None and self.select_rate:
            raise FairAutoMLError(
                "--cutoff and --select-rate both say who is selected. Choose one."
            )
        if self.strict and self.lenient:
            raise FairAutoMLError("--strict and --lenient contradict each other. Choose one.")

    def standard(self, task: str, favourable: int | None) -> Standard:
        suited = [key for key, metric in METRICS.items() if metric.suits(task)]
        metric = METRICS[self.metric or suited[0]]
        if metric.key not in suited:
            raise FairAutoMLError(
                f"--metric must be {listed(suited, len(suited), 'or')} for a {task} task, "
                f"got {metric.key}. Change it, or the task."
            )
        threshold = metric.default_threshold if self.threshold is None else self.threshold
        return Standard(metric, threshold, self.min_group, favourable)

    def in_words(self) -> list[str]:
        """Those that differ from the defaults, as they would be typed."""
        words = []
        for name in OPTIONS:
            value = getattr(self, name)
            if value == getattr(Options(), name) or name in ("jobs", "scheduler"):
                continue  # those two change no result, and would tell of this machine
            values = [] if value is True else parsers.texts(name, value)
            words += [f"{flag_of(name)} {each}" for each in values] or [flag_of(name)]
        return words


OPTIONS: dict[str, Option] = {each.name: each.metadata["option"] for each in fields(Options)}
_BY_KEYWORD = {KEYWORDS.get(name, name): name for name in OPTIONS}


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def parse_options(**given: Any) -> Options:
    """From loosely typed values, by their names or Python's. None stands for the default."""
    named = {_BY_KEYWORD.get(key, key): value for key, value in given.items() if value is not None}
    return Options(**{n: OPTIONS[n].parse(flag_of(n), value) for n, value in named.items()})


def documented(public: Documented) -> Documented:
    """Fill `{options}` in a docstring with the options that the signature takes."""
    entries = []
    for keyword, parameter in inspect.signature(public).parameters.items():
        if keyword in _BY_KEYWORD:
            option = OPTIONS[_BY_KEYWORD[keyword]]
            kind = "str or list of str" if option.typed == list[str] else option.typed.__name__
            text = with_keywords(option.help) + f" By default: {option.default}." * bool(
                option.default
            )
            entries.append(f"{keyword} : {kind}, default={parameter.default!r}")
            entries.append(textwrap.indent(textwrap.fill(text, 88), "    "))
    public.__doc__ = inspect.cleandoc(public.__doc__ or "").replace("{options}", "\n".join(entries))
    return public
