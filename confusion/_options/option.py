"""An option is defined once, as a dataclass field, for Python, the command line and job files."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, get_args, get_origin

from confusion._base.errors import InputError, UsageError, suggestion
from confusion._base.labels import as_text
from confusion._base.text import quoted

P = ParamSpec("P")
S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Option:
    """How a field is written outside Python. Its job key is its long flag."""

    help: str
    section: str
    metavar: str | None = None
    flag: str | None = None  # where it is not the field's name
    written: Any = None  # its type there, where that is not the field's


def option(
    default: object,
    help: str,
    section: str,
    metavar: str | None = None,
    *,
    flag: str | None = None,
    written: Any = None,
) -> Any:
    """A dataclass field with this default, which carries an `Option` in its metadata."""
    return field(default=default, metadata={Option: Option(help, section, metavar, flag, written)})


def choices_of(annotation: object) -> list[str]:
    """The values of a `Literal`, optional or not."""
    kinds = (annotation, *get_args(annotation))
    return [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]


def check_choices(options: Any) -> None:
    """Refuse a value that is not among a `Literal` field's choices."""
    for option_field in fields(options):
        name = option_field.name
        choices = choices_of(option_field.type)
        value = getattr(options, name)
        if choices and value != option_field.default and value not in choices:
            raise InputError(f"{name} cannot be {quoted(value)}. {suggestion(value, choices)}")


def as_tuple(values: Any) -> tuple[Any, ...]:
    """One value or several as a tuple. A text is one value, and not a sequence of letters."""
    return (values,) if isinstance(values, str | int | float) or callable(values) else tuple(values)


def named_texts(entries: Any, flag: str, example: str) -> list[tuple[str, str]]:
    """(name, text) pairs, from a mapping or from texts that are each NAME=TEXT."""
    if isinstance(entries, Mapping):
        return [(as_text(name, flag), as_text(text, flag)) for name, text in entries.items()]
    texts_by_name: dict[str, str] = {}
    for written in as_tuple(entries):
        name, equals, text = map(str.strip, as_text(written, flag).partition("="))
        if not (name and equals):
            raise InputError(f"Cannot read --{flag} {quoted(written)}. Write it like {example}.")
        if texts_by_name.setdefault(name, text) != text:
            raise InputError(f"--{flag} names {quoted(name)} twice.")
    return list(texts_by_name.items())


def keywords(
    options: Callable[P, T],
) -> Callable[[Callable[[S, T], R]], Callable[Concatenate[S, P], R]]:
    """Turn `f(subject, options)` into `f(subject, **fields)`, typed by the dataclass of options."""
    known = inspect.signature(options).parameters

    def decorate(function: Callable[[S, T], R]) -> Callable[Concatenate[S, P], R]:
        @functools.wraps(function)
        def call(subject: S, /, *args: P.args, **kwargs: P.kwargs) -> R:
            if args:
                raise UsageError(f"{function.__name__} takes its options by keyword.")
            if unknown := kwargs.keys() - known.keys():
                name = min(unknown)
                raise UsageError(
                    f"{function.__name__} has no option {quoted(name)}. {suggestion(name, known)}"
                )
            return function(subject, options(*args, **kwargs))

        signature = inspect.signature(function)
        first = next(iter(signature.parameters.values()))
        call.__dict__["__signature__"] = signature.replace(parameters=[first, *known.values()])
        call.__doc__ = _with_options(function.__doc__ or "", options)
        return call

    return decorate


def _with_options(docstring: str, options: Any) -> str:
    """A docstring with a line for each option at the end of its arguments."""
    lines = "".join(
        f"\n    {option_field.name}: {option_field.metadata[Option].help}"
        for option_field in fields(options)
    )
    arguments, gap, example = inspect.cleandoc(docstring).partition("\n\n>>>")
    return f"{arguments}{lines}{gap}{example}"
