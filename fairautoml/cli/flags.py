"""Give a command the flags of the options that `base.options` declares."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from fairautoml.base.options import OPTIONS, Options, flag_of

Command = Callable[..., None]


def with_options(names: Iterable[str], after: str) -> Callable[[Command], Command]:
    """The flags follow the parameter `after`, and arrive in the command's `**options`."""

    def decorate(command: Command) -> Command:
        *declared, _ = inspect.signature(command).parameters.values()
        own = [each.replace(kind=inspect.Parameter.KEYWORD_ONLY) for each in declared]
        place = [each.name for each in own].index(after) + 1
        own[place:place] = map(_parameter, names)
        vars(command)["__signature__"] = inspect.Signature(own)
        command.__annotations__ = {each.name: each.annotation for each in own}
        return command

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    option = OPTIONS[name]
    is_repeatable = option.typed == list[str]
    text = option.help + " Repeatable." * is_repeatable
    text += f" [default: {option.default}]" * bool(option.default)
    flag = typer.Option(flag_of(name), metavar=option.metavar, help=text)
    annotation: Any = Annotated[option.typed | None, flag]
    default = None if is_repeatable else getattr(Options(), name)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )
