"""Which column plays which role."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from confusion._base.errors import InputError, suggestion
from confusion._base.text import listing, quoted
from confusion._counts.row_type import RowType
from confusion._options.evaluation_reading import EvaluationReading
from confusion._result.counted import Note
from confusion.frames._sources.patterns import expanded
from confusion.frames._sources.roles import NUMBER_USES, PLAIN_KEYS, SIDES, Role, Use, roles_for
from confusion.frames._sources.usual_names import (
    OUTCOME_NAMES,
    USUAL_PAIRS,
    folded,
    outcome_columns,
    usual_columns,
    usual_form,
)

_NAMED_USES = (*SIDES, *NUMBER_USES, *PLAIN_KEYS)
MOST_EXPLORED = 100
MOST_MODELS = 20


@dataclass(frozen=True)
class Picked:
    """For each role, its column's name, and its position or the value that a folder gave it."""

    names: Mapping[Role, str]
    positions: Mapping[Role, int]
    constants: Mapping[Role, str | None]
    notes: Sequence[Note]
    columns: Sequence[str] = ()  # every name that the table has, used or not
    # Whether a row of empty cells is one that has no labels, and not a gap in the file.
    empty_rows_count: bool = False

    def roles(self, *uses: Use) -> list[Role]:
        return roles_for(self.names, *uses)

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
        in_the_table = set(map(folded, names))
        known = [*names, *(name for name in self.partitions if folded(name) not in in_the_table)]
        asked = self._asked(known)
        guessed = self._guessed(known, asked)
        named = {self._with_its_shape(role): name for role, name in guessed.items()} | asked
        at = {role: self._position(name, role.use, known) for role, name in named.items()}
        _refuse_one_column_twice(at, known)
        at |= self._models(known, at)
        at |= {role: self._position(n, role.use, known) for role, n in self._sharing().items()}
        explored, notes = self._explored(known, at)
        at |= explored
        if any(folded(name) != role for role, name in guessed.items()):
            taken = listing(f"{quoted(name.strip())} as {role}" for role, name in guessed.items())
            notes.insert(0, Note(f"Took the column {taken}, by name."))
        uses_every_column = len(set(at.values())) >= len(names)
        return Picked(
            names={role: known[i].strip() for role, i in at.items()},
            positions={role: i for role, i in at.items() if i < len(names)},
            constants={r: self.partitions[known[i]] for r, i in at.items() if i >= len(names)},
            notes=notes,
            columns=names,
            empty_rows_count=self._has_several_labels and uses_every_column,
        )

    def likeness(self, names: Iterable[str]) -> int:
        """How many of these names belong in a header, to tell it from a title when none fits."""
        usual = {name for pair in USUAL_PAIRS for name in pair}
        wanted = {*map(usual_form, self._asked().values()), *usual} - {"true", "y"}
        return len((wanted | OUTCOME_NAMES.keys()) & set(map(usual_form, names)))

    def reaches_into(self, column: str) -> bool:
        """Whether a dotted name asks for one of its fields."""
        return any(folded(name).startswith(f"{folded(column)}.") for name in self._all_names())

    def places_asked(self, column: str) -> list[int]:
        """The items of a list that dotted names ask for, as resps.0 does."""
        start = f"{folded(column)}."
        names = (folded(name) for name in self._all_names() if folded(name).startswith(start))
        steps = (name.removeprefix(start).partition(".")[0] for name in names)
        return sorted({int(step) for step in steps if re.fullmatch(r"[0-9]{1,6}", step)})

    @property
    def _has_several_labels(self) -> bool:
        return self.reading.row_type is RowType.SEVERAL_LABELS

    def _with_its_shape(self, role: Role) -> Role:
        return Role(SIDES[role.use], 0) if self._has_several_labels and role.use in SIDES else role

    def _all_names(self) -> list[str]:
        names = [*self._asked().values(), *self._sharing().values()]
        return [*names, *self.reading.explore, *self.reading.models]

    def _asked(self, known: Sequence[str] | None = None) -> dict[Role, str]:
        """The roles that need a column of their own. Patterns are filled in from `known`."""
        patterns = self._patterns()
        names = {
            Role(use): name
            for use in _NAMED_USES
            if (name := getattr(self.reading, use.option)) is not None
            and SIDES.get(use) not in patterns
        }
        names |= {Role(Use.GROUP, i): name for i, name in enumerate(self.reading.by)}
        taken = set(map(folded, filter(None, names.values())))
        used = {name for name in known or () if folded(name) in taken}
        for use, columns in patterns.items():
            if known is not None:
                columns = expanded(columns, known, used, use.flag, self.where)
            names |= {Role(use, i): name for i, name in enumerate(columns)}
        return names

    def _patterns(self) -> dict[Use, Sequence[str]]:
        """The names, which may hold a *, of the columns that are read row by row."""
        patterns: dict[Use, Sequence[str]] = {}
        for use in SIDES.values():
            name = getattr(self.reading, use.option)
            if name and (self._has_several_labels or "*" in name):
                patterns[use] = [name]
        patterns[Use.PROBABILITIES] = self.reading.probabilities
        patterns[Use.CONFIDENCE] = [self.reading.confidence] if self.reading.confidence else []
        return patterns

    def _sharing(self) -> dict[Role, str]:
        """The roles that may share a column with another."""
        names = {Role(Use.FILTER, i): name for i, (name, *_) in enumerate(self.reading.filters)}
        names |= {Role(Use.TIME): self.reading.time or "", Role(Use.ID): self.reading.id or ""}
        return {role: name for role, name in names.items() if name}

    def _explored(
        self, known: Sequence[str], at: Mapping[Role, int]
    ) -> tuple[dict[Role, int], list[Note]]:
        names = expanded(self.reading.explore, known, (), Use.EXPLORE.flag, self.where)
        wanted = dict.fromkeys(self._position(name, Use.EXPLORE, known) for name in names)
        taken = {i for role, i in at.items() if role.use not in (Use.GROUP, Use.FILTER)}
        free = [i for i in wanted if i not in taken]
        if len(free) > MOST_EXPLORED:
            raise InputError(
                f"--explore takes up to {MOST_EXPLORED} columns, and {self.where} has "
                f"{len(free):,} that fit. Name fewer."
            )
        notes = []
        if skipped := listing(quoted(known[i]) for i in wanted if i in taken):
            notes.append(Note(f"Left out of the search, for having another role: {skipped}."))
        return _numbered_by_name(Use.EXPLORE, free, known), notes

    def _models(self, known: Sequence[str], at: Mapping[Role, int]) -> dict[Role, int]:
        """The further models. The prediction is ranked anyway, and the baseline can be."""
        may_share = (Use.PREDICTED, Use.BASELINE)
        taken = {known[i]: role for role, i in at.items() if role.use not in may_share}
        names = expanded(self.reading.models, known, taken, Use.MODEL.flag, self.where)
        wanted = {self._position(name, Use.MODEL, known) for name in names}
        wanted -= {at.get(Role(Use.PREDICTED))}
        for i in wanted:
            if known[i] in taken:
                _refuse_one_column_twice({taken[known[i]]: i, Role(Use.MODEL): i}, known)
        if names and not 0 < len(wanted) < MOST_MODELS:
            raise InputError(
                f"--model ranks 2 to {MOST_MODELS} models, the prediction among them, and here "
                f"there {'are' if wanted else 'is'} {len(wanted) + 1:,}."
            )
        return _numbered_by_name(Use.MODEL, wanted, known)

    def _guessed(self, known: Sequence[str], asked: Mapping[Role, str]) -> dict[Role, str]:
        """The columns of labels that were not named, if there is just one way to take them."""
        lacking = self._lacking_sides(asked)
        if not lacking:
            return {}
        for role, name in asked.items():
            self._position(name, role.use, known)  # a wrong name is the better thing to report
        if usual := usual_columns(lacking, known, asked.values()):
            return usual
        may_be_outcomes = self.reading.row_type.has_truth and not self.reading.models
        only_groups_are_named = all(role.use is Use.GROUP for role in asked)
        if may_be_outcomes and only_groups_are_named and (outcomes := outcome_columns(known)):
            return outcomes
        raise self._cannot_tell(lacking, known)

    def _lacking_sides(self, asked: Collection[Role]) -> list[Use]:
        uses = {role.use for role in asked}
        needed = [Use.ACTUAL] if self.reading.row_type.has_truth else []
        if uses.isdisjoint([Use.SCORE, Use.PROBABILITIES]):
            needed.append(Use.PREDICTED)
        return [side for side in needed if uses.isdisjoint([side, SIDES[side]])]

    def _cannot_tell(self, lacking: Sequence[Use], known: Sequence[str]) -> InputError:
        hints = ""
        if self.may_be_matrix and self.reading.row_type.has_truth:
            hints += " If it is a finished matrix, add --matrix-rows actual or predicted."
        if Use.ACTUAL in lacking:
            hints += " If there is no truth, add --no-actual."
        return InputError(
            f"Cannot tell which {'columns hold' if len(lacking) > 1 else 'column holds'} the "
            f"{listing(side.option for side in lacking)} classes in {self.where}. Say so with "
            f"{listing(side.flag for side in lacking)}. "
            f"The columns are {listing(map(quoted, filter(None, known)), most=12) or 'none'}."
            + hints
        )

    def _position(self, name: str, use: Use, known: Sequence[str]) -> int:
        same = [i for i, column in enumerate(known) if column == name]
        same = same or [i for i, column in enumerate(known) if folded(column) == folded(name)]
        if not same:
            raise InputError(
                f"There is no column {quoted(name)} for {use.flag} in {self.where}. "
                + suggestion(name, filter(None, known))
            )
        if len(same) > 1:
            raise InputError(
                f"There are {len(same)} columns called {quoted(name)} in {self.where}, and no way "
                "to tell which is meant. Rename all but one."
            )
        return same[0]


def _numbered_by_name(use: Use, positions: Iterable[int], known: Sequence[str]) -> dict[Role, int]:
    """In the order of the names, so that files with their columns in other orders agree."""
    ordered = sorted(positions, key=lambda i: folded(known[i]))
    return {Role(use, number): i for number, i in enumerate(ordered)}


def _refuse_one_column_twice(at: Mapping[Role, int], known: Sequence[str]) -> None:
    first_roles: dict[int, Role] = {}
    for role, i in at.items():
        first = first_roles.setdefault(i, role)
        uses = first.use, role.use
        if first == role or uses == (Use.SCORE, Use.GROUP):
            continue
        are_both_sides = uses == (Use.ACTUAL, Use.PREDICTED)
        hint = " If there is no truth, use --no-actual." if are_both_sides else ""
        raise InputError(
            f"The same column, {quoted(known[i])}, is given twice: for {first.flag} "
            f"and for {role.flag}. Each needs a column of its own.{hint}"
        )
