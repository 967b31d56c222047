"""Where a rule applies: which groups and classes, and which of them have rows enough."""

from collections.abc import Iterator
from dataclasses import dataclass

from confusion._base.errors import InputError, suggestion
from confusion._base.labels import NO_CLASS, Label, match
from confusion._base.text import quoted
from confusion._counts.groups import key_order
from confusion._metrics.types import Subject
from confusion._result.evaluation import Breakdown, Evaluation
from confusion._result.records import Where
from confusion._result.sample import Sample
from confusion._rules.previous import PreviousRuns
from confusion._rules.rule import Rule
from confusion._stats.support import support


@dataclass(frozen=True)
class Scope:
    """A rule, today's evaluation, and the earlier results that say what should be there."""

    rule: Rule
    today: Evaluation
    previous: PreviousRuns

    def subject(self, sample: Sample, where: Where) -> Subject:
        return sample.subject(self.rule.resolved_metric, self.label(where))

    def label(self, where: Where) -> Label | None:
        """The class that the metric is about at this place: the place's own, or the default."""
        default = self.today.settings.label_for(self.rule.resolved_metric)
        return default if where.label is None else where.label

    def breakdowns(self) -> list[Breakdown]:
        """The breakdown that the rule's `by` names, or all of today's if it names none."""
        available = list(self.today.breakdowns)
        if not available:
            raise InputError(
                f"The rule on {self.rule.resolved_metric.name} is about groups. Name them with by."
            )
        wanted = {name.strip().casefold() for name in self.rule.by}
        if not wanted:
            return available
        matching = [by for by in available if {name.casefold() for name in by} == wanted]
        if not matching:
            asked = ", ".join(self.rule.by)
            names = [", ".join(by) for by in available]
            raise InputError(f"There are no groups by {quoted(asked)}. {suggestion(asked, names)}")
        return matching

    def labels(self) -> list[Label | None]:
        """The classes that the rule is about, or `[None]` if it names none."""
        if self.rule.each == "class":
            return list(self._occurring_labels())
        if self.rule.label is not None:
            return [self._find_label(self.rule.label)]
        metric = self.rule.resolved_metric
        if metric.of_one_class and self.label(Where()) is None:
            # This raises if the scores are lacking too, which is the better thing to report.
            self.today.overall.kind_for(metric)
            raise InputError(
                f"{metric.name} describes one class. Name the positive class, give the rule a "
                f'class or each = "class", or use macro({metric.name}).'
            )
        return [None]

    def _occurring_labels(self) -> list[Label]:
        """As for averages, a class that is neither actual nor predicted in any run is ignored."""
        labels = dict.fromkeys(
            label
            for result in (self.today, *self.previous.known)
            for label in result.overall.by_label.by_class
        )
        return [label for label in labels if label is not NO_CLASS]

    def _find_label(self, name: Label) -> Label:
        """The class of this name, today or else in the earlier results; or an InputError."""
        label = match(name, self.today.labels)
        if label is None:
            label = match(name, self.previous.classes().labels)
        if label is None:
            label = self.today.overall.classes.find(name)
        return label

    def places(self) -> Iterator[Where]:
        """The places to check: today's, and those that the earlier results had."""
        for label in self.labels():
            if self.rule.each != "group":
                yield Where(label=label)
                continue
            for by in self.breakdowns():
                yield from self.groups(by, label)

    def groups(self, by: Breakdown, label: Label | None) -> list[Where]:
        """The groups of one breakdown, from today and from the earlier results."""
        results = (self.today, *self.previous.known)
        keys = {key for result in results for key in result.breakdowns.get(by, ())}
        return [Where(by=by, key=key, label=label) for key in sorted(keys, key=key_order)]

    def was_judged(self, where: Where, min_count: int) -> bool:
        """Whether an previous run had rows enough there, so that their absence is news."""
        samples = (result.slice_at(where.by, where.key) for result in self.previous.known)
        return any(self._rows(sample, where) >= max(min_count, 1) for sample in samples if sample)

    def _rows(self, sample: Sample, where: Where) -> float:
        return support(self.rule.resolved_metric, self.subject(sample, where)).rows
