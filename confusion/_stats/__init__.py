"""Intervals, tests and changepoints. Other folders ask the `Estimator` for most of them.

Words that these files share:

subject    The counts that one value is computed from: a group, a day, or one class of either.
cell       The rows of a subject that have the same actual class and the same predictions.
squares    The sum of the rows' squared weights. Without weights, it is the number of rows.
size       An effective number of rows: how many independent, unweighted ones would be as precise.
block      The clusters whose ids hash alike, in so many `bits`. See `_counts/blocks.py`.
stratum    A part of the population, of which a random sample has truth. See `_counts/strata.py`.
fall       A statistic, less the same statistic with one row or one block left out.
slope      What a statistic gains from one more unit of weight in a cell: its influence function.
ends       The lower and the upper end of an interval.
reach      The distance from an interval's centre to an end.
made up    Of rows: added to the observed ones, so that a cell that is empty by luck adds variance.

Each method names its published source, or says that it is ours and which file in `benchmarks`
simulates it. docs/statistics.md describes the methods, and docs/coverage.md has the results.
"""
