"""A job file, read into a typed value. Any mistake in it is refused here, before any work."""

import datetime
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import msgspec

from confusion._base.errors import InputError, suggestion
from confusion._base.labels import Label
from confusion._base.placeholders import with_date
from confusion._base.text import printable, quoted
from confusion._jobs.flags import FLAGS, is_list, options_from
from confusion._options.option import as_tuple, choices_of
from confusion._options.options import Options
from confusion._rules.alerts import refuse_repeated_names
from confusion._rules.rule import Rule
from confusion._store.missing import no_such_file
from confusion._store.places import Place, place_of
from confusion.frames._sources.database import DatabaseQuery

# For each key, the field that it fills and the type that it is written as.
Keys = Mapping[str, tuple[str, Any]]

JOB_KEYS: Keys = {
    **{flag.key: (flag.field, str if flag.kind is Path else flag.kind) for flag in FLAGS},
    "about": ("about", dict[str, object] | list[str]),
    "files": ("files", list[str]),
    "database": ("database", str),
    "sql": ("sql", str),
    "output": ("output", list[str]),
    "history": ("history", str),
    "templates": ("templates", str),
    "rule": ("rules", list[dict[str, object]]),
}
# The keys that can also be written as a table, such as bins = {age = [25, 45]}.
_TABLES: Mapping[str, Any] = {
    "bins": dict[str, list[float] | float],
    "keep": dict[str, float],
    "reference": dict[str, Label],
    "relabel": dict[str, Label],
}
# A job's key under [about] is probably misplaced. These are refused there. The others get a
# warning, as a job may have such a fact, except for the `_USUAL_FACTS`.
_NEVER_FACTS = (
    "actual as_of baseline by cost_fn cost_fp count display_rows encoding favourable files "
    "history interval keep label level matrix_rows metric min_count min_share missing names "
    "null output positive predicted rule score sheet spellings templates threshold weight "
)
_USUAL_FACTS = (
    "title",
    "paper",
    "about",
    "model",
    "reference",
    "database",
    "truth",
    "summary",
    "judge",
    "sizes",
)
# The fields of `Rule` that a job file writes under another name, or as another type.
_RENAMED_IN_RULES = {"label": "class"}
_RETYPED_IN_RULES = {"metric": str, "by": list[str]}
RULE_KEYS: Keys = {
    _RENAMED_IN_RULES.get(rule_field.name, rule_field.name): (
        rule_field.name,
        _RETYPED_IN_RULES.get(rule_field.name, rule_field.type),
    )
    for rule_field in fields(Rule)
}


@dataclass(frozen=True, kw_only=True)
class Job:
    """What to read, judge and write. `confusion report` is a job with no rules and no history."""

    options: Options
    files: Sequence[str] = ()
    query: DatabaseQuery | None = None  # in place of `files`
    outputs: Sequence[Place] = ()
    base: Path = field(default_factory=Path)  # where relative files and truth start
    folder: Path = field(default_factory=Path)  # where relative pins start
    history: Place | None = None
    templates: Path | None = None
    rules: Sequence[Rule] = ()
    other_inputs: Sequence[Place] = ()
    warnings: Sequence[str] = ()

    @property
    def date(self) -> datetime.date:
        assert self.options.as_of is not None
        return self.options.as_of

    def dated(self) -> "Job":
        """With its date in place of each {date}."""
        return replace(
            self,
            files=[with_date(name, self.date) for name in self.files],
            query=self.query and replace(self.query, sql=with_date(self.query.sql, self.date)),
            outputs=[place_of(with_date(str(path), self.date)) for path in self.outputs],
        )

    @property
    def source(self) -> object:
        return self.query or self.files

    @property
    def truth_files(self) -> list[str]:
        return [str(name) for name in as_tuple(self.options.truth or ())]

    @property
    def sizes_files(self) -> list[str]:
        return [] if self.options.sizes is None else [str(self.options.sizes)]


def query_from(database: str | None, sql: str | None, files: Sequence[str]) -> DatabaseQuery | None:
    if database is None and sql is None:
        return None
    if not (database and sql):
        raise InputError("--database and --sql go together: a URL, and the query to run there.")
    if files:
        raise InputError("Give either files, or --database and --sql; not both.")
    return DatabaseQuery(database, sql)


def load_job(path: Path) -> Job:
    if not path.is_file():
        raise no_such_file(path)
    try:
        values = _typed(tomllib.loads(path.read_text(encoding="utf-8-sig")), JOB_KEYS)
        return _make_job(values, path)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{printable(path)} is not valid TOML in UTF-8: {error}.") from error
    except InputError as error:
        raise InputError(f"{printable(path)}: {error}") from error


def outputs_named_in(path: Path) -> list[Place]:
    """The outputs of a job file that may have mistakes, even in its syntax."""
    with suppress(OSError, ValueError):
        text = path.read_text(encoding="utf-8-sig")
        if line := re.search(r"""^output\s*=\s*(\[[^]]*\]|["'].*)""", text, re.MULTILINE):
            names = as_tuple(tomllib.loads(line[0])["output"])
            return [place_of(str(name), path.parent) for name in names]
    return []


def _make_job(values: dict[str, Any], path: Path) -> Job:
    """The job in the file at `path`, from its typed values, of which the options are the rest."""
    folder = path.parent

    def beside_job(name: str) -> Path:
        return folder / Path(name).expanduser()

    history = place_of(values.pop("history"), folder) if "history" in values else None
    templates = beside_job(values.pop("templates")) if "templates" in values else None
    files = values.pop("files", ())
    query = query_from(values.pop("database", None), values.pop("sql", None), files)
    outputs = values.pop("output", ())
    rules = [_make_rule(table, number) for number, table in enumerate(values.pop("rules", ()), 1)]

    refuse_repeated_names(rules)

    other_inputs: list[Place] = [path]
    for key in ("names", "summary"):
        if key in values:
            values[key] = beside_job(values[key])
            other_inputs.append(values[key])
    other_inputs += [place_of(rule.pin, folder) for rule in rules if rule.pin]

    warnings = []
    about = values.get("about")
    if isinstance(about, dict):
        warnings = list(_misplaced_keys(about))
        values["about"] = {key: _as_text(value) for key, value in about.items()}
    if history is None:
        _refuse_rules_that_need_history(rules)
    return Job(
        options=options_from(values),
        files=files,
        query=query,
        outputs=[place_of(name, folder) for name in outputs],
        base=folder,
        folder=folder,
        history=history,
        templates=templates,
        rules=rules,
        warnings=warnings,
        other_inputs=other_inputs,
    )


def _refuse_rules_that_need_history(rules: Sequence[Rule]) -> None:
    for rule in rules:
        looks_back = rule.max_drop is not None and rule.against == "history" and not rule.pin
        keys = {"max_drop": looks_back, "fresh": rule.fresh, "consecutive": rule.consecutive > 1}
        if key := next((key for key in keys if keys[key]), None):
            raise InputError(
                f'{key} looks back on earlier runs. Add history = "a folder" for them.'
            )


def _make_rule(written: Mapping[str, object], number: int) -> Rule:
    try:
        return Rule(**_typed(written, RULE_KEYS))
    except InputError as error:
        raise InputError(f"rule {number}: {error}") from error


def _typed(written: Mapping[str, object], keys: Keys) -> dict[str, Any]:
    """A TOML table's values by field name, each checked and converted to its key's type."""
    values = {}
    for spelled, value in written.items():
        key = spelled.replace("-", "_")
        if key not in keys:
            misplaced = keys is RULE_KEYS and key in JOB_KEYS
            hint = "Move it above the first [table]." if misplaced else suggestion(key, keys)
            raise InputError(f"There is no key {quoted(spelled)}. {hint}")
        name, kind = keys[key]
        if name in values:
            raise InputError(f"The key {quoted(key)} is given twice.")
        values[name] = _converted(key, value, kind)
    return values


def _converted(key: str, value: object, kind: Any) -> Any:
    """One key's value as the type `kind`. Where that is a list, one item may stand alone."""
    if key in _TABLES and isinstance(value, dict):
        kind = _TABLES[key]
    is_lone_item = is_list(kind) and not isinstance(value, list)
    try:
        return msgspec.convert([value] if is_lone_item else value, kind)
    except msgspec.ValidationError as error:
        choices = choices_of(kind)
        hint = suggestion(value, choices) if choices else f"{error}."
        raise InputError(f"{key} cannot be {quoted(value)}. {hint}") from error


def _misplaced_keys(about: Mapping[str, object]) -> Iterator[str]:
    """A warning for each key under [about] that is also a job's key. Some of them raise.

    TOML puts every key below [about] into it, where a job's key would do nothing.
    """
    for spelled in about:
        key = spelled.replace("-", "_")
        text = (
            f"The key {quoted(spelled)} stands under [about], where it would only be printed. "
            "Move it above that line, or rename it."
        )
        if key in _NEVER_FACTS.split():
            raise InputError(text)
        if key in JOB_KEYS and key not in _USUAL_FACTS:
            yield text


def _as_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
