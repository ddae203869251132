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
        "drop": candidate.drop,
        "reasons": {
            "gap_fit": candidate.fit.reason,
            "compatibility": runtime and runtime.reason,
            "recency": candidate.recency_reason,
        },
    }


def show_candidates(candidates: Sequence[Candidate]) -> None:
    table(("Skill", "Scores", "Why"), map(_row, candidates))


def _row(candidate: Candidate) -> tuple[object, ...]:
    """Two lines a cell, so that the reason keeps its room on 80 columns."""
    parts = {"fit": candidate.fit.score, "runs": candidate.compatibility, "age": candidate.recency}
    trust = "trusted" if candidate.trusted else "untrusted"
    return (
        [candidate.skill.name, candidate.skill.origin.name],
        [
            " ".join(f"{name} {score or '-'}" for name, score in parts.items()),
            "dropped" if candidate.dropped else f"{candidate.sum}/20, {trust}",
        ],
        candidate.dropped or candidate.fit.reason,
    )
