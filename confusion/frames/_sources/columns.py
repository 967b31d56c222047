"""Which column plays which role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from confusion._base.errors import InputError, suggestion
from confusion._base.text import listing, quoted
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._sources.patterns import expanded
from confusion.frames._sources.roles import (
    LABEL_ROLES,
    NUMBER_ROLES,
    OUTCOME_ROLES,
    flag_of,
    group_role,
)
from confusion.frames._sources.usual_names import OUTCOME_NAMES, USUAL_PAIRS, folded, usual_form

_NAMED_ROLES = (*LABEL_ROLES, *NUMBER_ROLES, "cluster")

MOST_EXPLORED = 100
MOST_MODELS = 20


@dataclass(frozen=True)
class Picked:
    """For each role, its column's name, and its position or the value that a folder gave it."""

    names: Mapping[str, str]
    positions: Mapping[str, int]
    constants: Mapping[str, str | None]
    notes: Sequence[Note]
    columns: Sequence[str] = ()  # every name that the table has, used or not
    # Whether a row of empty cells is one that has no labels, and not a gap in the file.
    empty_rows_count: bool = False

    def select(self, frame: pl.LazyFrame, at: Mapping[int, int] | None = None) -> pl.LazyFrame:
        """The columns named by their roles. By position, since a name can be a pattern."""
        columns = [pl.nth(at[i] if at else i).alias(role) for role, i in self.positions.items()]
        constants = [pl.lit(value, pl.String).alias(role) for role, value in self.constants.items()]
        if not columns:  # the folders give every column, and the file only its number of rows
            columns = [pl.int_range(pl.len()).alias("row")]
        return frame.select(columns).with_columns(constants)


@dataclass(frozen=True)
class Picker:
    """Finds the columns that the options ask for, among the names that a table has."""

    where: str
    reading: EvaluationReading
    partitions: Mapping[str, str | None] = field(default_factory=dict)
    may_be_matrix: bool = False

    def pick(self, names: Sequence[str]) -> Picked:
        own = set(map(folded, names))
        known = [*names, *(name for name in self.partitions if folded(name) not in own)]
        asked = self._asked(known)
        try:
            found = self._usual(known, asked)
        except InputError:
            needs_rows = self.reading.row_type is RowType.DECISION or self.reading.models
            if needs_rows or not (found := self._outcomes(known, asked)):
                raise
        first = (
            "0" if self.reading.row_type is RowType.SEVERAL_LABELS else ""
        )  # of the columns of a wide role
        named = {role + first: name for role, name in found.items()} | asked
        at = {role: self._position(name, role, known) for role, name in named.items()}
        self._refuse_one_column_twice(at, known)
        at |= self._models(known, at)
        more, notes = self._further(known, at)
        at |= more
        guessed = [f"{quoted(name.strip())} as {role}" for role, name in found.items()]
        plain = all(folded(name) == role for role, name in found.items())
        return Picked(
            names={role: known[i].strip() for role, i in at.items()},
            positions={role: i for role, i in at.items() if i < len(names)},
            constants={r: self.partitions[known[i]] for r, i in at.items() if i >= len(names)},
            notes=notes
            if plain
            else [Note(f"Took the column {listing(guessed)}, by name."), *notes],
            columns=names,
            empty_rows_count=self.reading.row_type is RowType.SEVERAL_LABELS
            and len(set(at.values())) >= len(names),
        )

    def _further_names(self) -> dict[str, str]:
        named = {f"where{i}": each[0] for i, each in enumerate(self.reading.filters)}
        named |= {"time": self.reading.time or "", "id0": self.reading.id or ""}
        return {role: name for role, name in named.items() if name}

    def _further(
        self, known: Sequence[str], at: Mapping[str, int]
    ) -> tuple[dict[str, int], list[Note]]:
        """The roles that may share a column with another."""
        more = {r: self._position(name, r, known) for r, name in self._further_names().items()}
        given = expanded(self.reading.explore, known, (), "--explore", self.where)
        wanted = dict.fromkeys(self._position(name, "explore", known) for name in given)
        judged = {i for r, i in {**at, **more}.items() if flag_of(r) not in ("--by", "--where")}
        free = [i for i in wanted if i not in judged]
        if len(free) > MOST_EXPLORED:
            raise InputError(
                f"--explore takes up to {MOST_EXPLORED} columns, and {self.where} has "
                f"{len(free):,} that fit. Name fewer."
            )
        skipped = listing(quoted(known[i]) for i in wanted if i in judged)
        notes = []
        if skipped:
            notes.append(Note(f"Left out of the search, for having another role: {skipped}."))
        ordered = sorted(free, key=lambda i: folded(known[i]))
        return more | {f"explore{n}": i for n, i in enumerate(ordered)}, notes

    def _models(self, known: Sequence[str], at: Mapping[str, int]) -> dict[str, int]:
        """In the order of their names. The prediction is ranked anyway, and the baseline can be."""
        taken = {known[i]: role for role, i in at.items() if role not in ("predicted", "baseline")}
        given = expanded(self.reading.models, known, taken, "--model", self.where)
        wanted = {self._position(name, "model", known) for name in given} - {at.get("predicted")}
        for i in (i for i in wanted if known[i] in taken):
            self._refuse_one_column_twice({taken[known[i]]: i, "model": i}, known)
        if given and not 0 < len(wanted) < MOST_MODELS:
            raise InputError(
                f"--model ranks 2 to {MOST_MODELS} models, the prediction among them, and here "
                f"there {'are' if wanted else 'is'} {len(wanted) + 1:,}."
            )
        ordered = sorted(wanted, key=lambda i: folded(known[i]))
        return {f"model{n}": i for n, i in enumerate(ordered)}

    def likeness(self, names: Iterable[str]) -> int:
        """How many of these names belong in a header, to tell it from a title when none fits."""
        wanted = {*map(usual_form, self._asked().values()), *sum(USUAL_PAIRS, ())} - {"true", "y"}
        return len((wanted | OUTCOME_NAMES.keys()) & set(map(usual_form, names)))

    def reaches_into(self, column: str) -> bool:
        """Whether a dotted name asks for one of its fields."""
        return any(folded(name).startswith(f"{folded(column)}.") for name in self._named())

    def places_asked(self, column: str) -> list[int]:
        """The items of a list that dotted names ask for, as resps.0 does."""
        start = f"{folded(column)}."
        names = (folded(name) for name in self._named() if folded(name).startswith(start))
        steps = (name.removeprefix(start).partition(".")[0] for name in names)
        return sorted({int(step) for step in steps if re.fullmatch(r"[0-9]{1,6}", step)})

    def _named(self) -> list[str]:
        names = [*self._asked().values(), *self._further_names().values()]
        return [*names, *self.reading.explore, *self.reading.models]

    def _wide(self) -> dict[str, Sequence[str]]:
        confidence = [self.reading.confidence] if self.reading.confidence else []
        wide = {"probabilities": self.reading.probabilities, "confidence": confidence}
        labels = {
            role: [name]
            for role in LABEL_ROLES
            if (name := getattr(self.reading, role))
            and (self.reading.row_type is RowType.SEVERAL_LABELS or "*" in name)
        }
        return labels | wide

    def _asked(self, known: Sequence[str] | None = None) -> dict[str, str]:
        """Patterns are filled in, once the names are `known`."""
        named = {
            role: getattr(self.reading, role) for role in _NAMED_ROLES if role not in self._wide()
        }
        named |= {group_role(i): name for i, name in enumerate(self.reading.by)}
        taken = set(map(folded, filter(None, named.values())))
        used = {name for name in known or () if folded(name) in taken}
        for role, given in self._wide().items():
            if known is not None:
                given = expanded(given, known, used, f"--{role}", self.where)
            named |= {f"{role}{i}": name for i, name in enumerate(given)}
        return {role: name for role, name in named.items() if name is not None}

    def _usual(self, known: Sequence[str], asked: Mapping[str, str]) -> dict[str, str]:
        """The label columns that were not named, if there is just one way to take them."""
        needed = ["actual", "predicted"][: 1 if asked.keys() & {"score", "probabilities0"} else 2]
        lacking = [i for i, role in enumerate(needed) if not asked.keys() & {role, f"{role}0"}]
        lacking = [i for i in lacking if i or self.reading.row_type.has_truth]
        if not lacking:
            return {}
        for role, name in asked.items():
            self._position(name, role, known)  # a wrong name is the better thing to report
        taken = set(map(folded, asked.values()))
        free = {usual_form(name): name for name in known if folded(name) not in taken}
        ways = {tuple(p[i] for i in lacking) for p in USUAL_PAIRS if free.keys() >= set(p)}
        if not ways:
            sides = [free.keys() & {pair[i] for pair in USUAL_PAIRS} for i in lacking]
            ways = {tuple(map(min, sides))} if all(len(side) == 1 for side in sides) else set()
        if len(ways) == 1:
            return {needed[i]: free[name] for i, name in zip(lacking, ways.pop(), strict=True)}
        hints = ""
        if self.may_be_matrix and self.reading.row_type.has_truth:
            hints += " If it is a finished matrix, add --matrix-rows actual or predicted."
        if 0 in lacking:
            hints += " If there is no truth, add --no-actual."
        raise InputError(
            f"Cannot tell which {'columns hold' if lacking[1:] else 'column holds'} the "
            f"{listing(needed[i] for i in lacking)} classes in {self.where}. Say so with "
            f"{listing(flag_of(needed[i]) for i in lacking)}. "
            f"The columns are {listing(map(quoted, filter(None, known)), most=12) or 'none'}."
            + hints
        )

    @staticmethod
    def _outcomes(known: Sequence[str], asked: Mapping[str, str]) -> dict[str, str]:
        """The columns TN, FP, FN and TP, if each is there once and only groups were named."""
        found = [(OUTCOME_NAMES.get(usual_form(name)), name) for name in known]
        named = [(role, name) for role, name in found if role]
        fits = sorted(role for role, _ in named) == sorted(OUTCOME_ROLES)
        return dict(named) if fits and all(flag_of(role) == "--by" for role in asked) else {}

    def _position(self, name: str, role: str, known: Sequence[str]) -> int:
        same = [i for i, each in enumerate(known) if each == name]
        same = same or [i for i, each in enumerate(known) if folded(each) == folded(name)]
        if not same:
            raise InputError(
                f"There is no column {quoted(name)} for {flag_of(role)} in {self.where}. "
                + suggestion(name, filter(None, known))
            )
        if len(same) > 1:
            raise InputError(
                f"There are {len(same)} columns called {quoted(name)} in {self.where}, and no way "
                "to tell which is meant. Rename all but one."
            )
        return same[0]

    @staticmethod
    def _refuse_one_column_twice(at: Mapping[str, int], known: Sequence[str]) -> None:
        first: dict[int, str] = {}
        for role, i in at.items():
            other = first.setdefault(i, role)
            if other != role and (other, flag_of(role)) != ("score", "--by"):
                are_both_sides = (other, role) == ("actual", "predicted")
                hint = " If there is no truth, use --no-actual." if are_both_sides else ""
                raise InputError(
                    f"The same column, {quoted(known[i])}, is given twice: for {flag_of(other)} "
                    f"and for {flag_of(role)}. Each needs a column of its own.{hint}"
                )
