"""Findings that compare the model with its own past."""

from collections import Counter
from collections.abc import Iterator, Sequence

from confusion._base.text import listing, plural
from confusion._metrics.composite import in_sentence
from confusion._result.class_mix import mix_sentence
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, figure, gap_with_interval
from confusion._result.records import Finding, Where, finding
from confusion._result.slices_and_shifts import Shift

_SHIFTS_AS_FINDINGS = 2


def changed(ev: Evaluation) -> Iterator[Finding]:
    if not ev.trend:
        return
    moved = [c for c in ev.trend.changes if c.difference.excludes_zero]
    if not moved:
        return
    change = max(moved, key=lambda each: abs(each.difference.value))
    metric = ev.definitions[change.metric]
    also = [in_sentence(ev.definitions[c.metric].title) for c in moved if c is not change]
    now = change.now or ev.metrics[change.metric]
    sentences = [
        f"from {figure(change.baseline.value, metric)} to {figure(now.value, metric)}, a change of "
        f"{gap_with_interval(change.difference, metric, signed=True)}.",
        mix_sentence(change.mix, metric, ev.phrases),
    ]
    if also:
        sentences.append(f"{capital(listing(also))} moved too.")
    if ev.trend.rough:
        sentences.append("With so few previous runs, this may be day-to-day variation.")
    way = "risen" if change.difference.value > 0 else "fallen"
    runs = plural(len(ev.trend.baseline_dates), "previous run")
    headline = f"{capital(metric.title)} has {way} against {runs}:"
    yield finding("changed", headline, " ".join(filter(None, sentences)))


def shifted(ev: Evaluation) -> Iterator[Finding]:
    def move(each: Shift) -> tuple[str, bool]:
        return each.metric, each.after.value < each.before.value

    # A shift in one group shows faintly in all rows too; one in several groups is that of all rows.
    groups = Counter((move(each), each.by) for each in ev.shifts if each.by)
    most = {way: n for (way, _), n in sorted(groups.items(), key=lambda item: item[1])}
    wide = [each for each in ev.shifts if not each.by and most.get(move(each)) != 1]
    for shift in _without_recoveries([*wide, *(s for s in ev.shifts if s.by)])[
        :_SHIFTS_AS_FINDINGS
    ]:
        yield _finding_of(shift, ev)


def _without_recoveries(shifts: Sequence[Shift]) -> list[Shift]:
    """A dip is one finding, whose dates say that it ended."""
    starts = {(s.metric, s.by, s.key, s.since): s for s in shifts}

    def ends_a_dip(shift: Shift) -> bool:
        dip = starts.get((shift.metric, shift.by, shift.key, shift.start))  # type: ignore[arg-type]
        return dip is not None and shift.after.value > dip.after.value < dip.before.value

    return [shift for shift in shifts if not ends_a_dip(shift)]


def _finding_of(shift: Shift, ev: Evaluation) -> Finding:
    define, period = ev.definitions[shift.metric], ev.reading.every
    subject = f"{define.title} for {ev.phrases.where(Where(by=shift.by, key=shift.key))}"
    way = "lower" if shift.after.value < shift.before.value else "higher"
    if shift.until is None:
        headline = f"{subject} is {way} from {shift.since} on:"
    elif shift.until == shift.since:
        when = "on" if period == "day" else f"in the {period} of"
        headline = f"{subject} was {way} {when} {shift.since}:"
    else:
        last = shift.until if period == "day" else f"the {period} of {shift.until}"
        headline = f"{subject} was {way} from {shift.since} to {last}:"
    before = "before" if shift.start is None else f"from {shift.start} until then"
    sentences = [
        f"{figure(shift.after.value, define)} ({shift.after_support}), against "
        f"{figure(shift.before.value, define)} ({shift.before_support}) {before}."
    ]
    place = (shift.metric, shift.by, shift.key)
    sentences += [
        f"It then moved to {figure(later.after.value, define)} on {later.since}."
        for later in ev.shifts
        if (later.metric, later.by, later.key) == place and later.start == shift.since
    ]
    sentences.append(mix_sentence(shift.mix, define, ev.phrases))
    if shift.rough:
        sentences.append(
            f"There are too few {period}s to measure how much they usually vary, so the test "
            "rests on sampling error and a rough allowance."
        )
    return finding("shift", headline, " ".join(filter(None, sentences)))
