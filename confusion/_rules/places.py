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
        default = self.today.settings.label_for(self.rule.resolved_metric)
        return default if where.label is None else where.label

    def breakdowns(self) -> list[Breakdown]:
        known = list(self.today.breakdowns)
        if not known:
            raise InputError(
                f"The rule on {self.rule.resolved_metric.name} is about groups. Name them with by."
            )
        wanted = {name.strip().casefold() for name in self.rule.by}
        found = [by for by in known if not wanted or {name.casefold() for name in by} == wanted]
        if not found:
            asked, names = ", ".join(self.rule.by), [", ".join(by) for by in known]
            raise InputError(f"There are no groups by {quoted(asked)}. {suggestion(asked, names)}")
        return found

    def labels(self) -> list[Label | None]:
        rule, today = self.rule, self.today
        if rule.each == "class":  # as for averages, a class that is in neither column is ignored
            seen = [each.overall.by_label.by_class for each in (today, *self.previous.known)]
            return list(
                dict.fromkeys(label for labels in seen for label in labels if label is not NO_CLASS)
            )
        if rule.label is not None:
            known = match(rule.label, today.labels)
            known = match(rule.label, self.previous.classes().labels) if known is None else known
            return [today.overall.classes.find(rule.label) if known is None else known]
        if rule.resolved_metric.of_one_class and self.label(Where()) is None:
            today.overall.kind_for(
                rule.resolved_metric
            )  # a lack of scores is the better thing to report
            name = rule.resolved_metric.name
            raise InputError(
                f"{name} describes one class. Name the positive class, give the rule a class or "
                f'each = "class", or use macro({name}).'
            )
        return [None]

    def places(self) -> Iterator[Where]:
        """Today's places, and those that the baseline had."""
        for label in self.labels():
            if self.rule.each != "group":
                yield Where(label=label)
                continue
            for by in self.breakdowns():
                yield from self.groups(by, label)

    def groups(self, by: Breakdown, label: Label | None) -> list[Where]:
        results = (self.today, *self.previous.known)
        keys = {key for each in results for key in each.breakdowns.get(by, ())}
        return [Where(by=by, key=key, label=label) for key in sorted(keys, key=key_order)]

    def was_judged(self, where: Where, min_count: int) -> bool:
        """Whether an earlier run had rows enough there, so that their absence is news."""
        samples = (each.slice_at(where.by, where.key) for each in self.previous.known)
        return any(self._rows(each, where) >= max(min_count, 1) for each in samples if each)

    def _rows(self, sample: Sample, where: Where) -> float:
        return support(self.rule.resolved_metric, self.subject(sample, where)).rows
