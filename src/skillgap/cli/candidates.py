"""Candidates as JSON and as a table, for `find` and `run`."""

from collections.abc import Sequence
from typing import Any

from skillgap.cli.output import table
from skillgap.model import Candidate


def candidate_json(candidate: Candidate) -> dict[str, Any]:
    skill, runtime = candidate.skill, candidate.runtime
    return {
        "name": skill.name,
        "source": skill.origin.name,
        "path": skill.path,
        "commit": skill.origin.commit,
        "description": skill.description,
        "relevance": candidate.fit.relevance,
        "gap_fit": candidate.fit.score,
        "compatibility": candidate.compatibility,
        "recency": candidate.recency,
        "sum": candidate.sum,
        "trusted": candidate.trusted,
        "dropped": candidate.dropped,
        "reasons": {
            "gap_fit": candidate.fit.reason,
            "compatibility": runtime and runtime.reason,
            "recency": candidate.recency_reason,
        },
    }


def show_candidates(candidates: Sequence[Candidate]) -> None:
    rows = (
        (
            candidate.skill.name,
            candidate.skill.origin.name,
            f"{candidate.fit.score} {candidate.compatibility or '-'} {candidate.recency or '-'}",
            "-" if candidate.dropped else f"{candidate.sum}/20",
            "yes" if candidate.trusted else "no",
            f"Dropped: {candidate.dropped}" if candidate.dropped else candidate.fit.reason,
        )
        for candidate in candidates
    )
    table(("Skill", "Source", "Fit, runs, age", "Sum", "Trusted", "Why"), rows)
