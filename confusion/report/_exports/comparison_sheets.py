"""Results side by side as the sheets of a workbook, with their numbers as numbers."""

from confusion._evaluate.measures_to_compare import measures_of
from confusion.report._exports.sheets import Row, estimate_columns
from confusion.report._side_by_side import SideBySidePage


def comparison_sheets(page: SideBySidePage) -> dict[str, list[Row]]:
    comparison = page.comparison
    psi = {difference.name: difference.psi for difference in comparison.differences}
    facts = [("Title", page.title), ("Author's summary", page.settings.summary), *page.provenance]
    sheets: dict[str, list[Row]] = {
        "Findings": [
            {"kind": finding.kind, "finding": finding.text} for finding in comparison.findings
        ],
        "Results": [
            {
                "result": name,
                "date": str(ev.settings.as_of or ""),
                "verdict": ev.verdict,
                "rows": ev.rows.counted,
                "psi": psi.get(name),
                "not tested, since": comparison.untested.get(name),
            }
            for name, ev in comparison.results.items()
        ],
        "Metrics": [
            {"result": name, "metric": metric, **estimate_columns(estimate)}
            for name, ev in comparison.results.items()
            for metric, estimate in ev.metrics.items()
        ],
        "Differences": [
            {
                "result": difference.name,
                "metric": metric,
                **estimate_columns(estimate),
                "significant": metric in difference.significant,
            }
            for difference in comparison.differences
            for metric, estimate in difference.metrics.items()
        ],
        "Classes and groups": [
            {
                "result": name,
                "part": measure.part,
                "of": measure.title,
                **estimate_columns(
                    page.settings.estimator.estimate(measure.metric, measure.subject)
                ),
            }
            for name, ev in comparison.results.items()
            for measure in measures_of(ev).values()
            if measure.part != "metric"
        ],
        "Provenance": [{"fact": name, "value": text} for name, text in facts if text],
    }
    return {name: rows for name, rows in sheets.items() if rows}
