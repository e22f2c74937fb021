"""The errors and warnings that users are meant to see."""


class FairAutoMLError(ValueError):
    """Something that the user can put right. The message names the cause and the remedy."""


class FairAutoMLWarning(UserWarning):
    """Something that did not stop the work, but that the user should know."""
