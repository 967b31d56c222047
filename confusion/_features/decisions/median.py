"""Added runs have one median, though each was cut at its own."""

from dataclasses import replace

from confusion._base.errors import InputError
from confusion._counts.cells import Cells
from confusion._counts.decisions import Standings, median_of, middle_scores
from confusion._counts.grid import MOST_SCORES
from confusion._counts.plain import Plain
from confusion._result.counted import Counted, Note
from confusion._result.sample import Sample


def with_one_median(counted: Counted) -> Counted:
    medians = {
        s._counts["standings"].median for s in counted.samples.values() if s._has(["standings"])
    }
    if len(medians) < 2 and None not in medians:
        return counted
    if not all(sample._has(["spread"]) for sample in counted.samples.values()):
        raise InputError(
            "These results were each cut at their own median, and with clusters or over "
            f"{MOST_SCORES:,} distinct scores they cannot be cut anew. "
            "Evaluate their files together."
        )
    every = Cells.merge([sample._counts["spread"]._cells for sample in counted.samples.values()])
    lower, upper = middle_scores({score: n for (score,), n in every.weights.items()})

    def cut(spread: Plain) -> Sample:
        cells = spread._cells.regroup(lambda key: (int(key[0] > lower),))
        standings = Standings(counted.classes, cells, median_of(lower, upper))
        return Sample({"standings": standings, "spread": spread})

    lost = Note("The periods are left out, since each was cut at the median of its own result.")
    return replace(
        counted,
        samples={key: cut(sample._counts["spread"]) for key, sample in counted.samples.items()},
        periods={},
        notes=[*counted.notes, lost] if counted.periods else counted.notes,
    )
