"""Match a name that the user typed, and quote names back in sentences."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

from fairautoml.base.errors import FairAutoMLError


def fold(text: str) -> str:
    """The form in which two spellings of one name are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def matches(name: str, choices: Iterable[str]) -> list[str]:
    choices = list(choices)
    if name in choices:
        return [name]
    return [choice for choice in choices if fold(choice) == fold(name)]


def resolve(name: str, choices: Sequence[str], kind: str, place: str = "") -> str:
    """The one choice that `name` means, in any letter case."""
    found = matches(name, choices)
    if len(found) == 1:
        return found[0]
    if found:
        raise FairAutoMLError(f"The {kind} {quote(name)} fits {quoted(found)}. Type it exactly.")
    by_fold = {fold(choice): choice for choice in choices}
    nearest = difflib.get_close_matches(
        fold(name), by_fold, n=12 if len(by_fold) <= 12 else 6, cutoff=0
    )
    raise FairAutoMLError(
        f"There is no {kind} {quote(name)}{f' in {place}' if place else ''}. "
        f"The nearest names are {quoted([by_fold[each] for each in nearest], most=12)}."
        + " To name several, give each on its own."
        * ("," in name)
    )


def quote(text: object) -> str:
    return f"'{shortened(str(text), 120)}'"


def shortened(text: str, most: int) -> str:
    """Cut in the middle, as long names tend to differ at one end or the other."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-most // 2 + 1 :]}"


def quoted(names: Iterable[object], most: int = 6) -> str:
    return listed([quote(name) for name in names], most)


def listed(items: Sequence[str], most: int = 6, last: str = "and") -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else 'people' if noun == 'person' else noun + 's'}"
