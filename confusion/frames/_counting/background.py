"""Rows that have the background on both sides, and so are no object."""

from confusion._base.labels import IGNORED
from confusion._base.numeric import Mask
from confusion._counts.matches import MatchOutcome
from confusion._result.matching import IN_CROWD, NO_OBJECT, UNDER_THRESHOLD
from confusion.frames._cleaning.exclusions import Exclusions
from confusion.frames._grouping.records import Records

_REASONS = {MatchOutcome.IN_CROWD: IN_CROWD, MatchOutcome.UNDER_THRESHOLD: UNDER_THRESHOLD}


def are_objects(records: Records, excluded: Exclusions) -> Mask:
    """Which records count. `excluded` gains the others, but for those of empty documents."""
    actual, predicted = (
        records.columns[side].where(lambda label: label == IGNORED)
        for side in ("actual", "predicted")
    )
    is_background = actual & predicted
    outcomes = records.columns.get("outcome_of_match")
    rows = records.keeping([])  # with no actual class, since the background is none
    if outcomes is None:
        excluded.remove(rows, is_background, NO_OBJECT)
    else:
        for outcome, reason in _REASONS.items():
            excluded.remove(rows, outcomes.where(outcome.__eq__), reason)
    return ~is_background
