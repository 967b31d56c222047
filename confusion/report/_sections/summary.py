"""What page one has room for, and what it leaves to later sections."""

from confusion._base.text import width_of
from confusion._result.evaluation import Evaluation
from confusion._result.summary import MOST_FINDINGS
from confusion.report._sections.matrix import MatrixSection, fits_beside_findings, matrix_section
from confusion.report._table import RowLimits

_MOST_BESIDE_MATRIX = 1150  # characters of findings, past which they need the page's whole width


def split_findings(ev: Evaluation) -> list[tuple[str, str]]:
    """Each finding's headline, and the rest of its text."""
    return [
        (finding.headline, finding.text.removeprefix(finding.headline).strip())
        for finding in ev.findings
    ]


def other_findings(ev: Evaluation, limits: RowLimits) -> list[tuple[str, str]]:
    return split_findings(ev)[MOST_FINDINGS:]


def has_matrix_beside(ev: Evaluation) -> bool:
    length = sum(width_of(finding.text) for finding in ev.findings[:MOST_FINDINGS])
    return ev.overall.has(["matrix"]) and fits_beside_findings(ev) and length <= _MOST_BESIDE_MATRIX


def separate_matrix(ev: Evaluation, limits: RowLimits) -> MatrixSection | None:
    """The matrix as a section of its own, unless it is already on page one."""
    return matrix_section(ev) if ev.matrix.total and not has_matrix_beside(ev) else None
