"""What to do, and to say, when the history already has a result for a run's date."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from confusion._base.text import amount, listing, plural, quoted
from confusion._result.counted import Counted, Note
from confusion._result.evaluation import Evaluation
from confusion._result.signature import differences, signature_of
from confusion._store.history import REPLACED


def replacement_note(old: Evaluation, new: Evaluation) -> Note | None:
    """A warning, unless the new result looks like a correction of the old one."""
    doubts = listing(_doubts(old, new))
    if not doubts:
        return None
    return Note(
        f"This run replaced a stored result for {new.settings.as_of} that {doubts}. The earlier "
        f"result is kept in the history's folder {quoted(REPLACED)}.",
        warning=True,
    )


def _doubts(old: Evaluation, new: Evaluation) -> Iterator[str]:
    """Signs that `new` is no correction of `old`, each to follow "a stored result that"."""
    if old.rows.counted > new.rows.counted:
        yield f"had more rows ({amount(old.rows.counted)}, against {amount(new.rows.counted)} now)"
    changed = []
    if old.settings.title != new.settings.title:
        changed.append("title")
    if old.settings.about != new.settings.about:
        changed.append("[about] text")
    if _input_names(old) != _input_names(new):
        changed.append("input")
    if old.rows.counted and new.rows.counted:
        changed_options = differences(signature_of(old), signature_of(new))
        if changed_options:
            changed.append(changed_options)
    if changed:
        yield f"may have come from another job (it had another {listing(changed)})"


def _input_names(ev: Evaluation) -> set[object]:
    """The path of the one input, or the folders of several: an export's parts change names."""
    paths = [
        PurePosixPath(source.name)
        for source in ev.sources
        if source.has_predictions and not source.period
    ]
    return {path.parent for path in paths} if len(paths) > 1 else set(paths)


def why_to_keep(stored: Evaluation, period: Counted, *, is_at_an_end: bool) -> str:
    """Why a backfill must leave a stored result in place, or nothing if it may replace it.

    A file that starts or ends within a period has only a part of it.
    """
    stored_days = {day for source in stored.sources for day in source.days}
    new_days = {day for source in period.sources for day in source.days}
    if lacking := stored_days - new_days:
        return f"it covers {plural(len(lacking), 'day')} that the input lacks"
    rows = sum(sample.row_count for sample in period.samples.values())
    rows += sum(excluded.rows for excluded in period.excluded)
    if is_at_an_end and stored.rows.read > rows:
        return f"it has {plural(stored.rows.read, 'row')}, and the input has only {amount(rows)}"
    return ""
