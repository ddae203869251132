"""Answers and candidates as JSON and for the terminal, for `find` and `run`."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import click

from skillgap.cli.output import heading, progress, say
from skillgap.model.answers import Answer
from skillgap.model.runs import AdvisorUse
from skillgap.model.skills import LOWEST_USEFUL_FIT, Candidate
from skillgap.text import one_line

NEAREST = 3
_LONGEST_DESCRIPTION = 300
_BAR = 30
_WIDEST = 110
_INDENT = "     "


def answer_json(answer: Answer) -> dict[str, Any]:
    keys = ("kind", "query", "skill", "source", "secret", "reason", "next_step", "description")
    return {key: getattr(answer, key) for key in keys} | {"gap_fit": answer.fit}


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
        "caution": candidate.caution,
        "needs": [need.id for need in runtime.needs if not need.optional] if runtime else [],
        "reasons": {
            "gap_fit": candidate.fit.reason,
            "compatibility": runtime and runtime.reason,
            "recency": candidate.recency_reason,
        },
    }


def advisor_json(use: AdvisorUse) -> dict[str, int]:
    return {"calls": len(use.sent), "input_tokens": use.input_tokens, "output_tokens": use.output_tokens}


def index_progress() -> Callable[[int, int], None]:
    """A bar on a terminal, and one line anywhere else."""

    def show(done: int, total: int) -> None:
        if total and sys.stderr.isatty():
            bar = ("#" * (_BAR * done // total)).ljust(_BAR, "-")
            click.echo(f"\rIndexing public skills [{bar}] {done}/{total} sources", err=True, nl=done == total)
        elif total and not done:
            progress(f"Indexing the public skills of {total} sources ...")

    return show


def nearest(dropped: Sequence[Candidate]) -> list[Candidate]:
    """Those that have something to do with the query."""
    return [candidate for candidate in dropped if candidate.fit.score >= LOWEST_USEFUL_FIT - 1][:NEAREST]


def show_answers(answers: Sequence[Answer]) -> None:
    for number, answer in enumerate(answers, 1):
        heading(f"  {number}. {one_line(answer.headline)}")
        _paragraph(one_line(answer.description, _LONGEST_DESCRIPTION))
        _paragraph(f"Why: {answer.reason}")
        if candidate := answer.candidate:
            # Imported here, as a quiet night loads no gate.
            from skillgap.judge.gates import SCRIPTS_UNREAD

            is_partial = candidate.runtime and candidate.runtime.reason.endswith(SCRIPTS_UNREAD)
            _paragraph(f"Needs: {candidate.needs_in_words}" + (f". {SCRIPTS_UNREAD}" if is_partial else ""))
            _paragraph(f"Scores: {candidate.scores_in_words}/20, {'trusted' if candidate.trusted else 'UNTRUSTED'}")
        # Not wrapped, so that a command can be copied whole.
        say(f"{_INDENT}Next: {answer.next_step}\n")


def show_dropped(candidates: Sequence[Candidate]) -> None:
    for candidate in candidates:
        skill = candidate.skill
        heading("  -  " + one_line(f"{skill.name} from {skill.origin.name} (gap fit {candidate.fit.score})"))
        _paragraph(one_line(skill.description, _LONGEST_DESCRIPTION))
        _paragraph(f"Dropped: {candidate.dropped}")
        say()


def _paragraph(text: str) -> None:
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    for line in textwrap.wrap(one_line(text), max(width - len(_INDENT), 20), break_on_hyphens=False):
        say(_INDENT + line)
