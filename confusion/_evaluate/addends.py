"""What is remembered of each result that is added, and whether the results belong together."""

import datetime
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from confusion._base.errors import InputError
from confusion._base.labels import Classes, Label, spelling_key
from confusion._base.spelling import respelled
from confusion._base.text import quoted
from confusion._counts.census import Census
from confusion._counts.row_type import RowType
from confusion._evaluate.analyses import notes
from confusion._options.evaluation_reading import EvaluationReading
from confusion._options.settings import Settings
from confusion._result.counted import Invalid, Note, RowCounts, Source
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital
from confusion._result.respell import group_values
from confusion._result.sampling import Sampling
from confusion._result.signature import Signature, differences, signature_of
from confusion._result.slices_and_shifts import Example
from confusion._result.verdicts import Verdict


@dataclass(frozen=True, kw_only=True)
class Addend:
    """All but a result's counts and figures, so that a year of results takes little room."""

    rows: RowCounts
    classes: Classes
    reading: EvaluationReading
    settings: Settings
    signature: Signature
    first_date: datetime.date | None
    verdict: Verdict | None
    sources: Sequence[Source]
    notes: Sequence[Note]  # without those that the analyses will make anew
    invalid: Invalid | None
    census: Census | None
    sampling: Sampling | None
    examples: Sequence[Example]
    groups: Sequence[Sequence[Label]]  # the values of each column, in order
    periods: Sequence[datetime.date]  # those in which it has rows
    fingerprint: int  # a hash of its counts, to know a repeat by where there are no sources

    @staticmethod
    def of(ev: Evaluation) -> "Addend":
        made_anew = notes(ev)
        return Addend(
            rows=ev.rows,
            classes=ev.overall.classes,
            reading=ev.reading,
            settings=ev.settings,
            signature={
                **signature_of(ev),
                "baseline column": (ev.reading.baseline or "").casefold(),
                "baseline score column": (ev.reading.baseline_score or "").casefold(),
                "set of models": [name.casefold() for name in ev.reading.models],
                "kind of period": bool(ev.reading.time) and ev.reading.every,
                "number of models": bool(ev.overall.both_models),
                "unit of sizes": ev.sampling and ev.sampling.unit.casefold(),
            },
            first_date=ev.first_date or ev.settings.as_of,
            verdict=ev.verdict,
            sources=ev.sources,
            notes=[note for note in ev.notes if note not in made_anew],
            invalid=ev.invalid,
            census=Census(ev.clusters.count, ev.cluster_sketch) if ev.clusters else None,
            examples=ev.examples,
            sampling=ev.sampling and Sampling(by=ev.sampling.by, unit=ev.sampling.unit),
            groups=list(group_values(ev).values()),
            periods=[
                datetime.date.fromisoformat(str(period.key[0]))
                for period in ev.periods
                if len(period.by) == 1
            ],
            fingerprint=0
            if any(source.identity for source in ev.sources)
            else hash((ev.overall, ev.groups)),
        )

    @property
    def name(self) -> str:
        return f"the result of {self.settings.as_of}" if self.settings.as_of else "one result"


def refuse_unlike(first: Addend, later: Addend) -> None:
    """Raise if two results were read in different ways, or have no class in common."""
    difference = differences(first.signature, later.signature)
    if not difference and _have_unrelated_classes(first, later):
        difference = "set of classes"
    if difference:
        ours, theirs = later.name, first.name
        if ours == theirs:
            theirs = "the other one"
        raise InputError(
            f"These results do not belong together: {ours} has another {difference} than {theirs}."
        )


def _have_unrelated_classes(first: Addend, later: Addend) -> bool:
    if first.reading.row_type in (RowType.SEVERAL_LABELS, RowType.MATCHED_OBJECT):
        return False
    first_labels = set(map(spelling_key, first.classes.labels))
    later_labels = set(map(spelling_key, later.classes.labels))
    both_have_several = len(first_labels) > 1 and len(later_labels) > 1
    return both_have_several and first_labels.isdisjoint(later_labels)


def refuse_what_cannot_add(parts: Sequence[Addend], classes: Classes) -> None:
    """Raise if the results spell a group in two ways, or one took a class for an invalid answer."""
    groups_by_result = [part.groups for part in parts]
    for column_values in zip(*groups_by_result, strict=True):
        if twins := respelled(list(map(set, column_values))):
            raise InputError(
                f"One result has the group {quoted(twins[0])} and another {quoted(twins[1])}. "
                "Evaluate their files together, which matches the spellings, or correct one."
            )
    for part in parts:
        if not (part.invalid and part.invalid.rows):
            continue
        lacking = [label for label in classes.labels if label not in part.classes.position]
        if lacking:
            raise InputError(
                f"{capital(part.name)} has no class {quoted(lacking[0])}, so took that answer "
                "for an invalid one. Declare the classes with --label, and evaluate it again."
            )


def refuse_repeats(parts: Sequence[Addend]) -> None:
    """Raise if two results hold the same input."""
    seen: defaultdict[object, list[tuple[Addend, Source | None]]] = defaultdict(list)
    for part in parts:
        inputs = _inputs(part)
        for identity, source in inputs:
            for earlier_part, earlier_source in seen[identity]:
                if source is None or earlier_source is None or source.overlaps(earlier_source):
                    raise InputError(
                        f"The same input is there twice: {earlier_part.name} and {part.name} both "
                        f"hold {quoted(source.name) if source else 'the same rows'}. Leave one out."
                    )
        for identity, source in inputs:
            seen[identity].append((part, source))


def _inputs(part: Addend) -> list[tuple[object, Source | None]]:
    """Each source, under what identifies it. Without any, the date and the counts stand in."""
    sources = [source for source in part.sources if source.identity]
    if not sources:
        return [((part.settings.as_of, part.fingerprint), None)]
    return [((source.sha256, part.reading.sheet), source) for source in sources]
