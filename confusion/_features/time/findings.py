"""Findings that compare the model with its own past."""

from collections import Counter
from collections.abc import Iterator

from confusion._base.text import listing, plural
from confusion._metrics.averages import in_sentence
from confusion._result.evaluation import Evaluation
from confusion._result.phrases import capital, figure, gap_with_interval
from confusion._result.records import Finding, Where, finding
from confusion._result.whereabouts import Shift

_SHIFTS_AS_FINDINGS = 2


def changed(ev: Evaluation) -> Iterator[Finding]:
    if not ev.trend:
        return
    moved = [c for c in ev.trend.changes if c.difference._excludes_zero]
    if not moved:
        return
    change = max(moved, key=lambda each: abs(each.difference.value))
    metric = ev.definitions[change.metric]
    also = [in_sentence(ev.definitions[c.metric].title) for c in moved if c is not change]
    yield finding(
        "changed",
        f"{capital(metric.title)} has {'risen' if change.difference.value > 0 else 'fallen'} since "
        f"the baseline of {plural(len(ev.trend.baseline_dates), 'run')}:",
        f"from {figure(change.baseline.value, metric)} to "
        f"{figure(ev.metrics[change.metric].value, metric)}, a change of "
        f"{gap_with_interval(change.difference, metric, signed=True)}."
        + (f" {capital(listing(also))} moved too." if also else ""),
    )


def shifted(ev: Evaluation) -> Iterator[Finding]:
    def move(each: Shift) -> tuple[str, bool]:
        return each.metric, each.after.value < each.before.value

    # A shift in one group shows faintly in all rows too; one in several groups is that of all rows.
    groups = Counter((move(each), each.by) for each in ev.shifts if each.by)
    most = {way: n for (way, _), n in sorted(groups.items(), key=lambda item: item[1])}
    wide = [each for each in ev.shifts if not each.by and most.get(move(each)) != 1]
    for each in [*wide, *(each for each in ev.shifts if each.by)][:_SHIFTS_AS_FINDINGS]:
        define, where = ev.definitions[each.metric], Where(by=each.by, key=each.key)
        way = "lower" if each.after.value < each.before.value else "higher"
        yield finding(
            "shift",
            f"{define.title} for {ev._phrases.where(where)} is {way} from {each.since} on:",
            f"{figure(each.after.value, define)} ({each.after_support}), against "
            f"{figure(each.before.value, define)} ({each.before_support}) before.",
        )
