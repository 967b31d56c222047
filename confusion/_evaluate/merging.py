"""One problem is one finding, however many analyses saw it."""

from collections.abc import Sequence

from confusion._result.records import Finding, Problem, Sighting


def merged(findings: Sequence[Finding]) -> list[Finding]:
    """From findings in their order: the first on each problem takes in the later ones.

    Where one group has changed for the worse, the same errors over all rows are that problem too.
    """
    changed = {f.problem for f in findings if isinstance(f, Sighting) and f.is_a_change}
    changed_groups = [problem for problem in changed if problem and problem.by]

    def cause(problem: Problem) -> Problem:
        groups = [group for group in changed_groups if group.errors == problem.errors]
        return groups[0] if len(groups) == 1 and not problem.by else problem

    by_problem: dict[object, list[Finding]] = {}
    for position, finding in enumerate(findings):
        problem = finding.problem if isinstance(finding, Sighting) else None
        by_problem.setdefault(cause(problem) if problem else position, []).append(finding)
    return [_as_one(problem, same) for problem, same in by_problem.items()]


def _as_one(problem: object, findings: Sequence[Finding]) -> Finding:
    """It is headed by the first finding on the place itself, and not by one on all rows."""
    sightings = [finding for finding in findings if isinstance(finding, Sighting)]
    if not sightings:
        return findings[0]
    lead = next((seen for seen in sightings if seen.problem == problem), sightings[0])
    others = [seen for seen in sightings if seen is not lead]
    sentences, told = [lead.text], {lead.problem} if lead.is_a_change else set()
    for other in sorted(others, key=lambda seen: seen.problem != problem):
        # A change is dated once, and after it the level in that place is no news.
        is_news = other.problem not in told or (not other.is_a_change and other.problem == problem)
        if is_news:
            sentences.append(other.in_brief)
        if other.is_a_change:
            told.add(other.problem)
    also = tuple(dict.fromkeys(other.kind for other in others))
    return Finding(lead.kind, lead.headline, " ".join(filter(None, sentences)), also)
