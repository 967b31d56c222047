"""Which previous runs set the level for this one: all but those of an incident.

Leaving out every failed run would keep only the lucky ones, and the level would creep up until
most runs failed. So failed runs are left out only where, taken together, they are really lower.

The method is ours. benchmarks/nights.py simulates it, with the constants below, on quiet nights
and on lasting drops.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from confusion._stats.variation import Readings

_LASTING = 2  # failed runs, after which a drop is taken to go on
_PASSES_TO_END = 3  # in a row, since one or two runs of a lasting drop may pass by luck


@dataclass(frozen=True)
class Stretch:
    """The positions of consecutive runs: either all passed, or the first and last failed."""

    runs: range
    failures: int = 0


@dataclass(frozen=True)
class Selection:
    """Positions of runs: those that set the `level`, and those `left_out` as incidents.

    `lasting` has the runs of a drop that still goes on, if there is one.
    """

    level: Sequence[int]
    left_out: Sequence[int]
    lasting: Sequence[int]


def stretches_of(failed: Sequence[bool]) -> list[Stretch]:
    """The runs in stretches of passes and of failures, oldest first.

    A lasting drop takes in the odd run that passed during it.

    >>> [list(stretch.runs) for stretch in stretches_of([0, 1, 1, 0, 1, 0, 0, 0, 1])]
    [[0], [1, 2, 3, 4], [5, 6, 7], [8]]
    """
    stretches: list[Stretch] = []
    for run, has_failed in enumerate(failed):
        if has_failed and _drop_is_open(stretches):
            if not stretches[-1].failures:
                stretches.pop()  # these few passes become part of the drop
            episode = stretches.pop()
            stretches.append(Stretch(range(episode.runs.start, run + 1), episode.failures + 1))
        elif not has_failed and stretches and not stretches[-1].failures:
            stretches[-1] = Stretch(range(stretches[-1].runs.start, run + 1))
        else:
            stretches.append(Stretch(range(run, run + 1), int(has_failed)))
    return stretches


def _drop_is_open(stretches: Sequence[Stretch]) -> bool:
    """Whether one more failure would join the last stretch of failures, and not start another."""
    if stretches and stretches[-1].failures:
        return True
    return (
        len(stretches) > 1
        and stretches[-2].failures >= _LASTING
        and len(stretches[-1].runs) < _PASSES_TO_END
    )


def runs_to_read(failed: Sequence[bool], enough: int) -> list[int]:
    """The positions of the runs that are worth loading, oldest first.

    They are the latest `enough` ordinary runs, and up to as many from the end of each stretch of
    failures among them.
    """
    chosen: list[int] = []
    passes_needed = enough
    for stretch in reversed(stretches_of(failed)):
        if passes_needed <= 0:
            break
        if stretch.failures:
            chosen += stretch.runs[-enough:]
        else:
            chosen += stretch.runs[-passes_needed:]
            passes_needed -= len(stretch.runs)
    return sorted(chosen)


def select(
    readings: Readings,
    failed: Sequence[bool],
    window: int,
    is_incident: Callable[[Readings, Readings], bool],
) -> Selection:
    """Choose the latest `window` ordinary runs to set the level, and leave out the incidents.

    `is_incident` compares a stretch of failed runs with the `window` of ordinary runs before it.
    """
    ordinary: list[int] = []
    left_out: list[int] = []
    lasting: Sequence[int] = ()
    stretches = stretches_of(failed)
    for stretch in stretches:
        if not stretch.failures:
            ordinary += stretch.runs
        elif ordinary and not is_incident(readings[stretch.runs], readings[ordinary[-window:]]):
            ordinary += stretch.runs
            lasting = ()
        else:
            left_out += stretch.runs
            lasting = stretch.runs if stretch.failures >= _LASTING else ()
    if not (lasting and _drop_is_open(stretches)):
        return Selection(ordinary[-window:], left_out, ())
    before = [run for run in ordinary if run < lasting[0]]
    return Selection(before[-window:], left_out, lasting)
