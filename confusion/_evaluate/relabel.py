"""A stored result again, with coarser classes."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import replace

from confusion._base.errors import InputError
from confusion._base.labels import Label, match
from confusion._base.naming import renamed_classes
from confusion._base.text import listing, quoted
from confusion._counts.answers import invalid_as_wrong
from confusion._counts.row_type import RowType
from confusion._evaluate.combine import Sum, added
from confusion._metrics.catalogue import resolve
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.settings import Settings
from confusion._result.counted import Excluded, Note
from confusion._result.evaluation import Evaluation
from confusion._result.sample import Sample


def relabelled(result: Evaluation, changes: Mapping[str, str]) -> Evaluation:
    """The result evaluated again, with some classes renamed or merged.

    Kinds of count that cannot be relabelled without the rows, such as scores, are left out.
    """
    if result.row_type is RowType.SEVERAL_LABELS:
        raise InputError("Several labels a row are relabelled as they are read, and not later.")
    if result.reading.row_type is RowType.DECISION and result.reading.score:
        raise InputError("A cut of scores has no classes to relabel.")
    total = added([result])
    counted, settings = total.counted, total.settings
    classes, new_labels = renamed_classes(counted.classes, changes)
    kinds = {kind for kind, count in result.overall.kinds.items() if hasattr(count, "relabelled")}
    positive = classes.positive(
        None if settings.positive is None else new_labels[settings.positive]
    )

    def relabelled_sample(sample: Sample) -> Sample:
        counts = {}
        for kind, count in sample.kinds.items():
            if kind not in kinds:
                continue
            coarser = count.relabelled(classes, new_labels)
            if result.invalid and kind != "answers":
                tallies = invalid_as_wrong(coarser.tallies, classes, positive)
                coarser = replace(coarser, tallies=tallies)
            counts[kind] = coarser
        return Sample(counts)

    counted = replace(
        counted,
        classes=classes,
        samples={key: relabelled_sample(sample) for key, sample in counted.samples.items()},
        periods={key: relabelled_sample(sample) for key, sample in counted.periods.items()},
        examples=(),
        excluded=Excluded.added(
            _relabelled_exclusion(excluded, new_labels) for excluded in counted.excluded
        ),
        reading=_relabelled_reading(counted.reading, changes, new_labels),
        notes=[*counted.notes, *_notes(result, changes, kinds)],
    )
    settings = _relabelled_settings(settings, new_labels, kinds)
    return Sum(counted, settings, result.first_date).evaluated()


def _relabelled_exclusion(excluded: Excluded, new_labels: Mapping[Label, Label]) -> Excluded:
    return replace(
        excluded,
        by_actual=tuple((new_labels[label], rows) for label, rows in excluded.by_actual),
        by_predicted=tuple(
            (None if label is None else new_labels.get(label, label), rows)
            for label, rows in excluded.by_predicted
        ),
    )


def _relabelled_reading(
    reading: EvaluationReading, changes: Mapping[str, str], new_labels: Mapping[Label, Label]
) -> EvaluationReading:
    """The reading whose `relabel` leads from the labels in the rows straight to the new ones."""
    earlier_changes = {}
    for original, current in reading.relabel.items():
        label = match(current, new_labels)
        earlier_changes[original] = current if label is None else str(new_labels[label])
    return replace(reading, relabel={**changes, **earlier_changes}, models=(), baseline_score=None)


def _relabelled_settings(
    settings: Settings, new_labels: Mapping[Label, Label], kinds: Set[str]
) -> Settings:
    """The settings on the new labels, with only the metrics that these `kinds` of count give."""
    return replace(
        settings,
        positive=None if settings.positive is None else new_labels.get(settings.positive),
        favourable=None if settings.favourable is None else new_labels.get(settings.favourable),
        names={label: name for label, name in settings.names.items() if new_labels[label] == label},
        metrics=[name for name in settings.metrics if not kinds.isdisjoint(resolve(name).reads)],
        keep={},
    )


def _notes(result: Evaluation, changes: Mapping[str, str], kinds: Set[str]) -> Iterator[Note]:
    renamings = listing(f"{quoted(old)} as {quoted(new)}" for old, new in changes.items())
    yield Note(f"Relabelled {renamings}.")
    if result.rules:
        yield Note("The rules are not judged again.")
    if len(kinds) < len(result.overall.kinds):
        yield Note(
            "Scores, probabilities and further models are left out. To keep them, relabel as the "
            "rows are read.",
            warning=True,
        )
