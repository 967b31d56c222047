"""Where errors have costs: is the model cheaper than giving every row the same answer?

benchmarks/audits.py measures how often a difference in cost is found where there is none.
"""

from collections.abc import Iterator
from typing import Any

from confusion._counts.cells import Cells
from confusion._counts.matrix import YES_OR_NO
from confusion._counts.paired import Paired
from confusion._metrics.arithmetic import actual_positives
from confusion._result.costs import cheapest_guess, cost_text
from confusion._result.evaluation import Evaluation
from confusion._result.plan import Analysis
from confusion._result.records import Finding, finding


def _no_cheaper_than_a_guess(ev: Evaluation) -> Iterator[Finding]:
    cost, positive = ev.settings.cost_metric, ev.positive
    if cost is None or positive is None:
        return
    counts = ev.matrix.against_rest(positive)
    if not 0 < actual_positives(counts) < counts.total:
        return
    guess, model_cost = cheapest_guess(cost, counts), cost(counts)
    triples: Cells[Any] = counts.tallies.regroup(lambda pair: (*pair, guess.flags))
    difference = ev.settings.estimator.difference(cost, Paired(YES_OR_NO, triples), True)
    if difference.high < 0:
        return
    detail = (
        f"The model costs {cost_text(model_cost)} per row, and {guess.name} costs "
        f"{cost_text(guess.cost)}."
    )
    if difference.low > 0:
        headline = f"The model costs more than {guess.name}."
    elif model_cost < guess.cost:
        headline = f"The model is not shown to cost less than {guess.name}."
        detail += " The difference is not statistically significant."
    else:
        headline = f"The model is no cheaper than {guess.name}."
    yield finding("no_better_than_majority", headline, detail)


COSTS = Analysis(key="costs", needs=("matrix",), finders=(_no_cheaper_than_a_guess,))
