"""The columns that the options ask for by name, under the roles that they are to play."""

from collections.abc import Collection, Sequence

from confusion._options.evaluation_reading import EvaluationReading
from confusion.frames._sources.patterns import expanded
from confusion.frames._sources.roles import NUMBER_USES, PLAIN_KEYS, SIDES, Role, Use
from confusion.frames._sources.usual_names import folded

_SINGLE_COLUMN_USES = (
    *SIDES,
    *NUMBER_USES,
    Use.JUDGE,
    *(use for use in PLAIN_KEYS if use is not Use.MATCH),
)


def exclusive_columns(
    reading: EvaluationReading, known: Sequence[str], where: str, skipped: Collection[Use]
) -> dict[Role, str]:
    """The name for each role that needs a column to itself. Patterns are matched to `known`."""
    names = {
        role: name for role, name in _literal_names(reading).items() if role.use not in skipped
    }
    folded_names = {folded(name) for name in names.values() if name}
    taken = {name for name in known if folded(name) in folded_names}
    for use, patterns in _patterns(reading).items():
        if use in skipped:
            continue
        matches = expanded(patterns, known, taken, use.flag, where)
        names |= {Role(use, i): name for i, name in enumerate(matches)}
    return names


def exclusive_names(reading: EvaluationReading) -> list[str]:
    """The names and patterns behind `exclusive_columns`, as they were typed."""
    names = list(_literal_names(reading).values())
    for patterns in _patterns(reading).values():
        names += patterns
    return names


def shareable_columns(reading: EvaluationReading) -> dict[Role, str]:
    """The name for each role that may share its column with another role."""
    names = {Role(Use.FILTER, i): name for i, (name, *_) in enumerate(reading.filters)}
    names[Role(Use.TIME)] = reading.time or ""
    names[Role(Use.ID)] = reading.id or ""
    names[Role(Use.LATEST)] = reading.latest or ""
    names[Role(Use.SEQUENCE)] = reading.sequence or ""
    names |= {Role(Use.JOIN_KEY, i): name for i, name in enumerate(reading.on)}
    names |= {Role(Use.STRATUM, i): name for i, name in enumerate(reading.sampled_by)}
    return {role: name for role, name in names.items() if name}


def all_asked_names(reading: EvaluationReading) -> list[str]:
    shareable = shareable_columns(reading).values()
    return [*exclusive_names(reading), *shareable, *reading.explore, *reading.models]


def _literal_names(reading: EvaluationReading) -> dict[Role, str]:
    """The exclusive roles whose option is the name of one column, and not a pattern."""
    patterns = _patterns(reading)
    names = {}
    for use in _SINGLE_COLUMN_USES:
        name = getattr(reading, use.option)
        if name is not None and SIDES.get(use) not in patterns:
            names[Role(use)] = name
    return names | {Role(Use.GROUP, i): name for i, name in enumerate(reading.by)}


def _patterns(reading: EvaluationReading) -> dict[Use, Sequence[str]]:
    """The names, which may hold a *, of the columns that are read row by row."""
    patterns: dict[Use, Sequence[str]] = {}
    for use in SIDES.values():
        name = getattr(reading, use.option)
        if name and (reading.holds_lists or "*" in name):
            patterns[use] = [name]
    patterns[Use.PROBABILITIES] = reading.probabilities
    patterns[Use.CONFIDENCE] = [reading.confidence] if reading.confidence else []
    return patterns
