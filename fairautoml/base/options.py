"""What the user asked for. Each option is declared here once, with its parser and its help.

The commands' flags and the estimators' docstrings are made from these declarations.
"""

import inspect
import math
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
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


def _option(value: Any, *declared: Any, **more: Any) -> Any:
    return field(default_factory=lambda: value, metadata={"option": Option(*declared, **more)})


@dataclass(frozen=True)
class Options:
    underprivileged: tuple[str, ...] = _option(
        (), "Groups to follow, as in female or race=Other.", list[str], parsers.texts, "GROUP"
    )
    bands: Mapping[str, tuple[float, ...]] = _option(
        {},
        "Cut points for a numeric attribute, as in age=25,60.",
        list[str],
        parsers.bands,
        "COLUMN=CUTS",
        "quartiles",
    )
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
        default="ratios 0.8, differences 0.25",
    )
    strict: bool = _option(False, "Never settle for a borderline model.", bool, parsers.switch)
    lenient: bool = _option(
        False, "Choose by the figure alone, whatever its interval.", bool, parsers.switch
    )
    time: str | None = _option(
        None, "A date or number; the latest fifth are the test rows.", str, parsers.text, "COLUMN"
    )
    min_group: int = _option(
        30,
        "The fewest people on which a rate is judged.",
        int,
        parsers.number(int, lambda x: x >= 1, "a whole number, 1 or more"),
    )
    positive: str | None = _option(
        None,
        "The label that counts as selected.",
        str,
        parsers.text,
        "LABEL",
        "the word for yes; in training, else the rarer",
    )
    cutoff: float | None = _option(
        None,
        "Select those whose probability of the positive label is above this.",
        float,
        parsers.number(float, lambda x: 0 < x < 1, "a number between 0 and 1"),
        default="in training 0.5, or lower if positives are rare",
    )
    task: str | None = _option(
        None, f"{listed(TASKS, last='or')}.", str, parsers.one_of(TASKS), "NAME", "detected"
    )
    families: tuple[str, ...] = _option(
        (),
        "Some of Linear, DecisionTree, RandomForest, ExtraTrees, XGBoost, LightGBM.",
        list[str],
        parsers.words,
        "NAMES",
        "all",
    )
    mitigations: tuple[str, ...] | None = _option(
        None,
        "Some of ScoreCorrection, SampleWeighting, MCSelection, Reduction; or none.",
        list[str],
        parsers.words,
        "NAMES",
        "those of the mode",
    )
    mode: str = _option(
        "basic",
        f"How wide a search: {listed(list(MODES), last='or')}.",
        str,
        parsers.one_of(list(MODES)),
        "NAME",
    )
    time_limit: float | None = _option(
        None,
        "End the search after so many seconds, with what it has.",
        float,
        parsers.number(float, lambda x: 0 < x < math.inf, "a positive number of seconds"),
        "SECONDS",
    )
    exclude: tuple[str, ...] = _option(
        (), "Columns to leave out.", list[str], parsers.texts, "COLUMN"
    )
    categorical: tuple[str, ...] = _option(
        (), "Columns to read as categories, exactly as spelt.", list[str], parsers.texts, "COLUMN"
    )
    seed: int = _option(0, "One seed gives one result.", int, parsers.seed)
    jobs: int | None = _option(
        None,
        "Cores to use; -2 is all but one.",
        int,
        parsers.number(int, lambda x: x != 0, "a whole number of cores, or -1 for all"),
        default="all",
    )
    scheduler: str | None = _option(
        None, "Run the search on the Dask scheduler at this address.", str, parsers.text, "ADDRESS"
    )

    def __post_init__(self) -> None:
        if self.strict and self.lenient:
            raise FairAutoMLError("--strict and --lenient contradict each other. Choose one.")

    def standard(self, task: str) -> Standard:
        suited = [key for key, metric in METRICS.items() if metric.suits(task)]
        metric = METRICS[self.metric or suited[0]]
        if metric.key not in suited:
            raise FairAutoMLError(
                f"--metric must be {listed(suited, len(suited), 'or')} for a {task} task, "
                f"got {metric.key}. Change it, or the task."
            )
        threshold = metric.default_threshold if self.threshold is None else self.threshold
        return Standard(metric, threshold, self.min_group)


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
