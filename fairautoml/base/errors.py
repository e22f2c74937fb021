"""The errors and warnings that users are meant to see.

Messages are written once, with the command line's flags. In Python they name keywords instead.
"""

import re

# Python follows scikit-learn and fairlearn where they have a name for the same thing.
KEYWORDS = {
    "sensitive": "sensitive_features",
    "seed": "random_state",
    "jobs": "n_jobs",
    "id": "groups",
    "weight": "sample_weight",
}

# What is in quotes is the user's own text.
_QUOTE_OR_FLAG = re.compile(r"(?<!\w)'.*?'(?!\w)|(?<!\S)--([a-z][a-z-]*)")


def with_keywords(message: str) -> str:
    def keyword(found: re.Match[str]) -> str:
        name = (found[1] or "").replace("-", "_")
        return f"`{KEYWORDS.get(name, name)}`" if name else found[0]

    return _QUOTE_OR_FLAG.sub(keyword, message)


class FairAutoMLError(ValueError):
    """Something that the user can put right. The message names the cause and the remedy.

    Attributes
    ----------
    with_flags : str
        The same message, with the command line's flags in place of keywords.

    Examples
    --------
    >>> from fairautoml import FairAutoMLClassifier, FairAutoMLError
    >>> try:
    ...     FairAutoMLClassifier(min_group=0).fit([[1], [2]], [0, 1])
    ... except FairAutoMLError as error:
    ...     print(error)
    `min_group` must be a whole number, 1 or more, got 0.
    """

    def __init__(self, message: str) -> None:
        super().__init__(with_keywords(message))
        self.with_flags = message


class FairAutoMLWarning(UserWarning):
    """Something that did not stop the work, but that the user should know.

    It tells of a leak, a failed family, a result that is not fair, or cells at prediction that
    training did not prepare for.

    Examples
    --------
    To stop on any of these:

    >>> import warnings
    >>> from fairautoml import FairAutoMLWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", FairAutoMLWarning)
    """

    def __init__(self, message: str) -> None:
        super().__init__(with_keywords(message))
