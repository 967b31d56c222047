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
    """Hide the types that help would show: <bool> beside a switch, and <list[str]> beside FILE."""
    for parameter in parameters:
        if isinstance(parameter, TyperArgument) or parameter.is_flag:
            vars(parameter)["display_type_rich"] = lambda ctx: None
    return parameters


class Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


class Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Warn of a repeated flag, of which the parser silently keeps only the last value."""
        *_, flags_in_order = self.make_parser(ctx).parse_args(list(args))
        for flag, times in Counter(flags_in_order).items():
            if times > 1 and isinstance(flag, TyperOption) and not (flag.multiple or flag.is_flag):
                print(
                    f"warning: {flag.opts[0]} takes one value and is given {times} times. "
                    "Only the last is used.",
                    file=sys.stderr,
                )
        return super().parse_args(ctx, args)


def _parameter(flag: Flag) -> inspect.Parameter:
    """The keyword parameter from which Typer makes this flag. It is None unless it is given."""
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
        *declared, _var_keyword = inspect.signature(command).parameters.values()
        keyword_only = inspect.Parameter.KEYWORD_ONLY
        arguments = [parameter for parameter in declared if parameter.kind is not keyword_only]
        keywords = [parameter for parameter in declared if parameter.kind is keyword_only]
        added = [_parameter(flag) for flag in FLAGS if only is None or flag.field in only]
        command.__dict__["__signature__"] = inspect.Signature([*arguments, *added, *keywords])
        command.__annotations__ |= {added_flag.name: added_flag.annotation for added_flag in added}
        return command

    return decorate
