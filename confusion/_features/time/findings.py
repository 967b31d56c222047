"""Findings that compare the model with its own past."""

from collections import Counter
from collections.abc import Iterator, Sequence

from confusion._base.text import listing, plural
from confusion._metrics.composite import in_sentence
from confusion._result.class_mix import mix_sentence
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, figure
from confusion._result.records import Finding, Problem, Where, finding, sighting
from confusion._result.slices_and_shifts import Shift

_SHIFTS_AS_FINDINGS = 2
_FEW_RUNS = "With so few previous runs, this may be day-to-day variation."


def dropped(ev: Evaluation) -> Iterator[Finding]:
    """Findings on the first places that fail a rule on a drop from the previous runs."""
    failed = [
        (rule.metric, check)
        for rule in ev.rules
        for check in rule.checks
        if rule.metric and check.status == "fail" and check.against == "history"
    ]
    for name, check in failed[:_SHIFTS_AS_FINDINGS]:
        if check.baseline is None or not check.estimate.defined:
            continue
        metric = ev.definitions[name]
        way = "lower" if check.estimate.value < check.baseline.value else "higher"
        is_old = check.since not in (None, ev.settings.as_of)
        when = f"has been {way} since {check.since}" if is_old else f"is {way} in this run"
        claim = f"{metric.title} for {ev.phrases.where(check)} {when}"
        figures = (
            f"{figure(check.estimate.value, metric)} now ({check.support}), against "
            f"{figure(check.baseline.value, metric)} in previous runs."
        )
        if check.decide == "significant" and check.variation is None:
            figures += f" {_FEW_RUNS}"
        problem = Problem.of(name, check.by, check.key) if check.label is None else None
        base = finding("dropped", f"{claim}:", figures)
        yield sighting(base, problem, f"{claim}: {figures}", is_a_change=True)


def changed(ev: Evaluation) -> Iterator[Finding]:
    """A finding on the headline metric that moved most against the previous runs."""
    if not ev.trend:
        return
    moved = [change for change in ev.trend.changes if change.difference.excludes_zero]
    if not moved:
        return
    largest = max(moved, key=lambda change: abs(change.difference.value))
    metric = ev.definitions[largest.metric]
    also = [
        in_sentence(ev.definitions[change.metric].title)
        for change in moved
        if change is not largest
    ]
    now = largest.now or ev.metrics[largest.metric]
    change_text = ev.phrases.difference(largest.difference, metric, signed=True, corrected=True)
    sentences = [
        f"from {figure(largest.baseline.value, metric)} to {figure(now.value, metric)}, "
        f"a change of {change_text}.",
        mix_sentence(largest.mix, metric, ev.phrases),
    ]
    if also:
        sentences.append(f"{capital(listing(also))} moved too.")
    if ev.trend.rough:
        sentences.append(_FEW_RUNS)
    way = "risen" if largest.difference.value > 0 else "fallen"
    runs = plural(len(ev.trend.baseline_dates), "previous run")
    headline = f"{capital(metric.title)} has {way}, compared with {runs}:"
    base = finding("changed", headline, " ".join(filter(None, sentences)))
    in_brief = (
        f"Over all rows, {in_sentence(metric.title)} has {way} from "
        f"{figure(largest.baseline.value, metric)} to {figure(now.value, metric)}."
    )
    is_worse = (largest.difference.value > 0) == (metric.better == "lower")
    problem = Problem.of(largest.metric) if is_worse and not largest.mix else None
    yield sighting(base, problem, in_brief, is_a_change=True)


def shifted(ev: Evaluation) -> Iterator[Finding]:
    """Findings on the largest shifts within this run's periods, those of all rows first."""
    of_groups = [shift for shift in ev.shifts if shift.by]
    # A shift in one group shows faintly in all rows too; one in several groups is that of all rows.
    of_all_rows = [
        shift for shift in ev.shifts if not shift.by and _most_alike(shift, of_groups) != 1
    ]
    shifts = _without_recoveries([*of_all_rows, *of_groups])
    for shift in shifts[:_SHIFTS_AS_FINDINGS]:
        yield _shift_finding(shift, ev)


def _fell(shift: Shift) -> bool:
    return shift.after.value < shift.before.value


def _most_alike(shift: Shift, of_groups: Sequence[Shift]) -> int:
    """The most shifts that any one column's groups have in the same metric and direction."""
    by_column = Counter(
        of_group.by
        for of_group in of_groups
        if of_group.metric == shift.metric and _fell(of_group) == _fell(shift)
    )
    return max(by_column.values(), default=0)


def _without_recoveries(shifts: Sequence[Shift]) -> list[Shift]:
    """Without the shifts that end a dip. A dip is one finding, whose dates say that it ended."""
    by_date = {(shift.metric, shift.by, shift.key, shift.since): shift for shift in shifts}

    def ends_a_dip(shift: Shift) -> bool:
        if shift.start is None:
            return False
        previous = by_date.get((shift.metric, shift.by, shift.key, shift.start))
        return previous is not None and _fell(previous) and shift.after.value > previous.after.value

    return [shift for shift in shifts if not ends_a_dip(shift)]


def _shift_finding(shift: Shift, ev: Evaluation) -> Finding:
    metric = ev.definitions[shift.metric]
    before = "before" if shift.start is None else f"from {shift.start} until then"
    sentences = [
        f"{figure(shift.after.value, metric)} ({shift.after_support}), against "
        f"{figure(shift.before.value, metric)} ({shift.before_support}) {before}."
    ]
    place = (shift.metric, shift.by, shift.key)
    sentences += [
        f"It then moved to {figure(later.after.value, metric)} on {later.since}."
        for later in ev.shifts
        if (later.metric, later.by, later.key) == place and later.start == shift.since
    ]
    sentences.append(mix_sentence(shift.mix, metric, ev.phrases))
    if shift.rough:
        sentences.append(
            f"There are too few {ev.reading.every}s to measure how much they usually vary, so the "
            "test rests on sampling error and a rough allowance."
        )
    base = finding("shift", _shift_headline(shift, ev), " ".join(filter(None, sentences)))
    is_still_worse = _fell(shift) and shift.until is None
    problem = Problem.of(shift.metric, shift.by, shift.key) if is_still_worse else None
    return sighting(base, problem, f"{base.headline} {sentences[0]}", is_a_change=True)


def _shift_headline(shift: Shift, ev: Evaluation) -> str:
    period = ev.reading.every
    place = ev.phrases.where(Where(by=shift.by, key=shift.key))
    subject = f"{ev.definitions[shift.metric].title} for {place}"
    way = "lower" if _fell(shift) else "higher"
    if shift.until is None:
        return f"{subject} has been {way} since {shift.since}:"
    if shift.until == shift.since:
        when = "on" if period == "day" else f"in the {period} of"
        return f"{subject} was {way} {when} {shift.since}:"
    last = shift.until if period == "day" else f"the {period} of {shift.until}"
    return f"{subject} was {way} from {shift.since} to {last}:"
