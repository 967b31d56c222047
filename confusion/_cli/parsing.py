"""How the options become Typer's flags, and what Typer does otherwise than we want."""

import datetime
import inspect
import shlex
import sys
from collections import Counter
from collections.abc import Callable, Collection
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from confusion._base.labels import Label
from confusion._base.text import printable
from confusion._jobs.flags import FLAGS, Flag, is_list
from confusion._options.option import choices_of

COULD_NOT_RUN = 2
# What `confusion report --help` shows, in this order. `--help-all` has the rest.
_COMMON_FLAGS = (
    "actual predicted positive by score probabilities baseline weight missing "
    "tp fp fn tn output as_json help_all"
)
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

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Answer a file or a flag in place of a command with the command that was meant."""
        first = args[0] if args else ""
        report_flags = {flag for p in self.commands["report"].params for flag in p.opts}
        is_a_file = "." in first or "/" in first or Path(first).is_file()
        if first not in self.commands and (first in report_flags or is_a_file):
            command = {".toml": "run"}.get(Path(first).suffix, "report")
            meant = printable(shlex.join(["confusion", command, *args]))
            print(f"error: A command comes first. Run: {meant}", file=sys.stderr)
            raise typer.Exit(COULD_NOT_RUN)
        return super().parse_args(ctx, args)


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


class ReportCommand(Command):
    """It has some sixty flags, so its help comes in two lengths."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags = list(takewhile(lambda argument: argument != "--", args))
        if "--help-all" in flags:
            return super().parse_args(ctx, ["--help"])
        if not {"-h", "--help"}.isdisjoint(flags):
            self._keep_common_flags()
        return super().parse_args(ctx, args)

    def _keep_common_flags(self) -> None:
        common = _COMMON_FLAGS.split()
        for parameter in self.params:
            if isinstance(parameter, TyperOption):
                parameter.hidden = parameter.name not in common
                parameter.rich_help_panel = None
        self.params.sort(key=lambda p: common.index(p.name) if p.name in common else -1)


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
