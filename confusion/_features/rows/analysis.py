"""What was read, and what was left out."""

from confusion._features.rows import findings
from confusion._result.plan import Analysis

ROWS = Analysis(
    key="rows",
    finders=(
        findings.no_rows,
        findings.same_input,
        findings.biased_by_missing_truth,
        findings.biased_selection,
        findings.rows_excluded,
    ),
)
