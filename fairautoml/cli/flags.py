"""Give a command the flags of the options that `base.options` declares."""

import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from fairautoml.base.options import OPTIONS, TOPICS, flag_of

Command = Callable[..., None]


class Grouped(TyperCommand):
    """Help in sections, the few options that most runs need first."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {each: [] for each in ("Arguments", "Options", *TOPICS)}
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
            topic = getattr(parameter, "rich_help_panel", None) or usual
            sections.setdefault(topic, []).append(parameter.get_help_record(ctx))
        for topic, records in sections.items():
            if records:
                with formatter.section(topic):
                    formatter.write_dl(records)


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
    flag = typer.Option(
        flag_of(name), metavar=option.metavar, help=text, rich_help_panel=option.topic
    )
    annotation: Any = Annotated[option.typed | None, flag]

    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
