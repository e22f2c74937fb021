"""Which of two labels says yes, in the words that people use for decisions."""

import re
from collections.abc import Sequence

from fairautoml.data.cells import key

_YES_WORDS = """1 true yes y approved approve accepted accept hired hire granted grant admitted
    admit selected select passed pass offered offer funded eligible qualified shortlisted promoted
    awarded invited successful success positive ja oui sí si sim"""
_NO_WORDS = """0 false no n denied deny declined decline rejected reject refused refuse failed fail
    failure negative nein non não"""
_YES, _NO = frozenset(_YES_WORDS.split()), frozenset(_NO_WORDS.split())
_NEGATED = re.compile(r"(?:(?:did )?not|non|no)[ _-]?(.+)|(?:un|in|dis)(.+)")


# The spellings of true and false, which are one value wherever a column holds nothing else.
FLAGS = dict.fromkeys(("1", "true", "yes", "y", "t"), 1) | dict.fromkeys(
    ("0", "false", "no", "n", "f"), 0
)


def flag_places(names: Sequence[str]) -> dict[str, int]:
    """If the names are true and false, in any spelling: the place that each spelling means."""
    senses = {FLAGS.get(key(name)): place for place, name in enumerate(names) if name}
    if None in senses or len(senses) < sum(map(bool, names)):
        return {}
    return {word: senses[sense] for word, sense in FLAGS.items() if sense in senses}


def yes_of(first: str, second: str) -> int | None:
    """The place of the label that says yes, if the words tell."""
    first, second = key(first), key(second)
    if {first, second} == {"t", "f"}:
        return int(second == "t")
    lead = _sense(second, first) - _sense(first, second)
    return int(lead > 0) if lead else None


def _sense(label: str, other: str) -> int:
    if label in _YES | _NO:
        return 1 if label in _YES else -1
    if negated := _NEGATED.fullmatch(label):
        word = negated[1] or negated[2]
        return 1 if word in _NO else -1 if word in _YES or word == other else 0
    return 0
