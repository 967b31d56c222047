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
from confusion.frames._sources.asked_columns import (
    all_asked_names,
    exclusive_columns,
    exclusive_names,
    shareable_columns,
)
from confusion.frames._sources.patterns import expanded
from confusion.frames._sources.roles import SIDES, Role, Use, roles_for
from confusion.frames._sources.usual_names import (
    OUTCOME_NAMES,
    USUAL_PAIRS,
    folded,
    outcome_columns,
    usual_columns,
    usual_form,
)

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
    holds_objects: bool = False  # whether its lists may be of spans or boxes
    # Under a join: the roles whose column only the truth has, and the filters that both have.
    only_in_truth: Mapping[Role, str] = field(default_factory=dict)
    in_both: Mapping[Role, str] = field(default_factory=dict)

    def roles(self, *uses: Use) -> list[Role]:
        return roles_for(self.names, *uses)

    def select(self, frame: pl.LazyFrame, places: Mapping[int, int] | None = None) -> pl.LazyFrame:
        """The picked columns of `frame`, renamed to their roles.

        If `frame` has only some of the table's columns, `places` maps a position in the table to
        that in `frame`.
        """
        # By position, since Polars would take some names for patterns.
        columns = [
            pl.nth(places[position] if places else position).alias(role)
            for role, position in self.positions.items()
        ]
        constants = [pl.lit(value, pl.String).alias(role) for role, value in self.constants.items()]
        if not columns:  # the folders give every column, and the file only its number of rows
            columns = [pl.int_range(pl.len()).alias("row")]
        return frame.select(columns).with_columns(constants)


@dataclass(frozen=True)
class Picker:
    """Finds the columns that the options ask for, among the names that a table has."""

    where: str  # what messages call the table
    reading: EvaluationReading
    partitions: Mapping[str, str | None] = field(default_factory=dict)  # columns from folders
    may_be_matrix: bool = False  # whether an error should suggest --matrix-rows
    skipped: Collection[Use] = ()  # the uses that another table has the columns for
    fewest_columns: int = 1  # a row with fewer names is a title, and not the header

    def pick(self, names: Sequence[str]) -> Picked:
        """Gives each role a column, from the table's `names` or from its folders, or raises."""
        in_the_table = set(map(folded, names))
        from_folders = [name for name in self.partitions if folded(name) not in in_the_table]
        known = [*names, *from_folders]
        positions, notes = self._assign_positions(known)
        in_file = {role: i for role, i in positions.items() if i < len(names)}
        constants = {
            role: self.partitions[known[i]] for role, i in positions.items() if role not in in_file
        }
        uses_every_column = len(set(positions.values())) >= len(names)
        return Picked(
            names={role: known[i].strip() for role, i in positions.items()},
            positions=in_file,
            constants=constants,
            notes=notes,
            columns=names,
            empty_rows_count=self._has_several_labels and uses_every_column,
            holds_objects=self.reading.matches_objects,
        )

    def count_header_names(self, names: Iterable[str]) -> int:
        """How many of these names are asked for or usual. It tells a header from a title."""
        asked = set(map(usual_form, exclusive_names(self.reading)))
        usual = {name for pair in USUAL_PAIRS for name in pair}
        also_values = {"true", "y"}  # a row of data can hold these
        header_names = ((asked | usual) - also_values) | OUTCOME_NAMES.keys()
        return len(header_names & set(map(usual_form, names)))

    def reaches_into(self, column: str) -> bool:
        """Whether a dotted name, such as output.label, asks for a field of this column."""
        prefix = f"{folded(column)}."
        return any(folded(name).startswith(prefix) for name in all_asked_names(self.reading))

    def places_asked(self, column: str) -> list[int]:
        """The indices in a column of lists that dotted names ask for, such as 0 for answers.0."""
        prefix = f"{folded(column)}."
        names = map(folded, all_asked_names(self.reading))
        suffixes = (name.removeprefix(prefix) for name in names if name.startswith(prefix))
        keys = (suffix.partition(".")[0] for suffix in suffixes)
        return sorted({int(key) for key in keys if re.fullmatch(r"[0-9]{1,6}", key)})

    @property
    def _has_several_labels(self) -> bool:
        return self.reading.row_type is RowType.SEVERAL_LABELS

    def _assign_positions(self, known: Sequence[str]) -> tuple[dict[Role, int], list[Note]]:
        """Each role's position in `known`, and notes on what was guessed or left out."""
        asked = exclusive_columns(self.reading, known, self.where, self.skipped)
        guessed = self._guess_label_columns(known, asked)
        named = {self._for_row_type(role): name for role, name in guessed.items()} | asked
        positions = {role: self._position(name, role.use, known) for role, name in named.items()}
        _refuse_one_column_twice(positions, known)
        positions |= self._model_positions(known, positions)
        for role, name in self._shareable_columns().items():
            positions[role] = self._position(name, role.use, known)
        explored, notes = self._explored_positions(known, positions)
        if any(folded(name) != role for role, name in guessed.items()):
            taken = listing(f"{quoted(name.strip())} as {role}" for role, name in guessed.items())
            notes.insert(0, Note(f"Took the column {taken}, by name."))
        return positions | explored, notes

    def _shareable_columns(self) -> dict[Role, str]:
        columns = shareable_columns(self.reading)
        return {role: name for role, name in columns.items() if role.use not in self.skipped}

    def _for_row_type(self, role: Role) -> Role:
        """With several labels a row, ACTUAL becomes ACTUAL_LABELS, and so for the other sides."""
        if self.reading.holds_lists and role.use in SIDES:
            return Role(SIDES[role.use], 0)
        return role

    def _explored_positions(
        self, known: Sequence[str], assigned: Mapping[Role, int]
    ) -> tuple[dict[Role, int], list[Note]]:
        """The columns for --explore, and a note on those left out for having another role."""
        if Use.EXPLORE in self.skipped:
            return {}, []
        names = expanded(self.reading.explore, known, (), Use.EXPLORE.flag, self.where)
        wanted = dict.fromkeys(self._position(name, Use.EXPLORE, known) for name in names)
        taken = {i for role, i in assigned.items() if role.use not in (Use.GROUP, Use.FILTER)}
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

    def _model_positions(
        self, known: Sequence[str], assigned: Mapping[Role, int]
    ) -> dict[Role, int]:
        """The columns for --model but the prediction, which is ranked anyway."""
        if Use.MODEL in self.skipped:
            return {}
        may_share = (Use.PREDICTED, Use.BASELINE)
        taken = {known[i]: role for role, i in assigned.items() if role.use not in may_share}
        names = expanded(self.reading.models, known, taken, Use.MODEL.flag, self.where)
        wanted = {self._position(name, Use.MODEL, known) for name in names}
        wanted -= {assigned.get(Role(Use.PREDICTED))}
        for i in wanted:
            if known[i] in taken:
                _refuse_one_column_twice({taken[known[i]]: i, Role(Use.MODEL): i}, known)
        if names and not 0 < len(wanted) < MOST_MODELS:
            raise InputError(
                f"--model ranks 2 to {MOST_MODELS} models, the prediction among them, and here "
                f"there {'are' if wanted else 'is'} {len(wanted) + 1:,}."
            )
        return _numbered_by_name(Use.MODEL, wanted, known)

    def _guess_label_columns(
        self, known: Sequence[str], asked: Mapping[Role, str]
    ) -> dict[Role, str]:
        """The columns of labels that were not named, if there is just one way to take them."""
        lacking = self._lacking_sides(asked)
        if not lacking:
            return {}
        for role, name in asked.items():
            self._position(name, role.use, known)  # a wrong name is the better thing to report
        if usual := usual_columns(lacking, known, asked.values()):
            return usual
        may_be_outcomes = self.reading.row_type.has_truth and not (
            self.reading.models or self.skipped
        )
        only_groups_are_named = all(role.use is Use.GROUP for role in asked)
        outcomes = outcome_columns(known)
        if outcomes and may_be_outcomes and only_groups_are_named:
            return outcomes
        raise self._cannot_tell(lacking, known)

    def _lacking_sides(self, asked: Collection[Role]) -> list[Use]:
        uses = {role.use for role in asked}
        needed = [Use.ACTUAL] if self.reading.row_type.has_truth else []
        if uses.isdisjoint([Use.SCORE, Use.PROBABILITIES]):
            needed.append(Use.PREDICTED)
        needed = [side for side in needed if side not in self.skipped]
        return [side for side in needed if uses.isdisjoint([side, SIDES[side]])]

    def _cannot_tell(self, lacking: Sequence[Use], known: Sequence[str]) -> InputError:
        hints = ""
        if self.may_be_matrix and self.reading.row_type.has_truth and not self.skipped:
            hints += " If it is a finished matrix, add --matrix-rows actual or predicted."
        if Use.ACTUAL in lacking and not self.skipped:
            hints += " If there is no truth, add --no-actual."
        return InputError(
            f"Cannot tell which {'columns hold' if len(lacking) > 1 else 'column holds'} the "
            f"{listing(side.option for side in lacking)} classes in {self.where}. Say so with "
            f"{listing(side.flag for side in lacking)}. "
            f"The columns are {listing(map(quoted, filter(None, known)), most=12) or 'none'}."
            + hints
        )

    def _position(self, name: str, use: Use, known: Sequence[str]) -> int:
        """Where `name` is in `known`. Without an exact match, case and spacing are ignored."""
        matches = [i for i, column in enumerate(known) if column == name]
        if not matches:
            matches = [i for i, column in enumerate(known) if folded(column) == folded(name)]
        if not matches:
            raise InputError(
                f"There is no column {quoted(name)} for {use.flag} in {self.where}. "
                + suggestion(name, filter(None, known))
            )
        if len(matches) > 1:
            raise InputError(
                f"There are {len(matches)} columns called {quoted(name)} in {self.where}, and no "
                "way to tell which is meant. Rename all but one."
            )
        return matches[0]


def _numbered_by_name(use: Use, positions: Iterable[int], known: Sequence[str]) -> dict[Role, int]:
    """A role for each position, numbered by name so that the order of columns does not matter."""
    ordered = sorted(positions, key=lambda i: folded(known[i]))
    return {Role(use, number): i for number, i in enumerate(ordered)}


def _refuse_one_column_twice(positions: Mapping[Role, int], known: Sequence[str]) -> None:
    first_roles: dict[int, Role] = {}
    for role, i in positions.items():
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
