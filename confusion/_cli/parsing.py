"""How the options become Typer's flags, and what Typer does otherwise than we want."""

import datetime
import inspect
import sys
from collections import Counter
from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal, TypeVar

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from confusion._base.labels import Label
from confusion._jobs.flags import FLAGS, Flag, is_list
from confusion._options.option import choices_of

F = TypeVar("F", bound=Callable[..., None])


def _without_types(parameters: list[Any]) -> list[Any]:
    """Help would show <bool> beside a switch, and <list[str]> beside FILE."""
    for each in parameters:
        if isinstance(each, TyperArgument) or each.is_flag:
            vars(each)["display_type_rich"] = lambda ctx: None
    return parameters


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The parser keeps the last value of a repeated flag, and drops the rest without a word."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(given).items():
            if times > 1 and isinstance(flag, TyperOption) and not (flag.multiple or flag.is_flag):
                print(
                    f"warning: {flag.opts[0]} takes one value and is given {times} times. "
                    "Only the last is used.",
                    file=sys.stderr,
                )
        return super().parse_args(ctx, args)


def _parameter(flag: Flag) -> inspect.Parameter:
    kind: Any = flag.kind
    if choices := choices_of(kind):
        kind = Literal[tuple(choices)]
    elif is_list(kind):
        kind = list[str]
    elif kind in (Label | None, datetime.date | None):
        kind = str
    option = typer.Option(
        f"--{flag.key.replace('_', '-')}",
        help=flag.option.help + (f" Default: {flag.default}." if flag.default else ""),
        metavar=flag.option.metavar,
        rich_help_panel=flag.option.section,
    )
    annotation: Any = Annotated[kind | None, option]
    return inspect.Parameter(
        flag.field, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def with_flags(only: Collection[str] | None = None) -> Callable[[F], F]:
    """Give a command's `**flags` the options that Python and job files have too."""

    def decorate(command: F) -> F:
        *own, _ = inspect.signature(command).parameters.values()
        arguments = [each for each in own if each.kind is not each.KEYWORD_ONLY]
        added = [_parameter(flag) for flag in FLAGS if only is None or flag.field in only]
        command.__dict__["__signature__"] = inspect.Signature(
            [*arguments, *added, *own[len(arguments) :]]
        )
        command.__annotations__ |= {each.name: each.annotation for each in added}
        return command

    return decorate
