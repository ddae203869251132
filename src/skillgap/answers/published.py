"""Answers made from the skills that others publish: Aeon's own, and the catalogs'."""

from collections.abc import Sequence

from skillgap.answers.repository import Repository
from skillgap.answers.steps import add_command, set_secret
from skillgap.judge.decision import TOP, best_first, top_three
from skillgap.judge.needs.runner import only_missing_secret
from skillgap.model.answers import Answer, AnswerKind
from skillgap.model.gaps import Gap
from skillgap.model.skills import Candidate

MOST_FROM_UPSTREAM = 2


def could_answer(gap: Gap, candidates: Sequence[Candidate], repository: Repository) -> dict[Candidate, AnswerKind]:
    """The candidates that would be shown, each with its kind of answer."""
    ranked = best_first(candidates)
    upstream = [c for c in ranked if c.drop == "inventory" and repository.layout.upstream][:MOST_FROM_UPSTREAM]
    by_key = {_missing_key(c): c for c in reversed(ranked) if _is_a_key_away(c, gap, repository)}
    kinds: dict[Candidate, AnswerKind] = dict.fromkeys(upstream, "upstream")
    kinds.update(dict.fromkeys(top_three(candidates), "install"))
    kinds.update(dict.fromkeys(best_first(by_key.values())[:TOP], "key"))
    return kinds


def _missing_key(candidate: Candidate) -> str | None:
    return only_missing_secret(candidate.runtime) if candidate.runtime and candidate.drop == "runtime" else None


def _is_a_key_away(candidate: Candidate, gap: Gap, repository: Repository) -> bool:
    """A key costs an account and often money, so unasked it takes a trusted skill and more than a passing trouble."""
    key = _missing_key(candidate)
    is_worth_it = gap.is_asked or (candidate.trusted and (gap.may_install or gap.source != "logs"))
    return key is not None and is_worth_it and not candidate.caution and repository.is_news(key, gap)


def published_answer(
    kind: AnswerKind, gap: Gap, candidate: Candidate, repository: Repository, scripts: Sequence[str]
) -> Answer:
    """`scripts` are those of upstream's that the skill calls and the repository lacks."""
    skill, layout, secret = candidate.skill, repository.layout, _missing_key(candidate)
    reason, step = candidate.fit.reason, add_command(skill, layout.root)
    if kind == "upstream":
        reason = f"Aeon has it, and this fork does not. It arrives switched off. {reason}"
    if scripts:
        step = f"Copy {', '.join(scripts)} from {skill.origin.name}, then run: {step}"
    if secret:
        reason = f"This skill of {skill.origin.name} lacks only that secret. {reason}"
        step = f"{set_secret(repository, secret)} {step if scripts else f'Then run: {step}'}"
    if kind != "install" and not candidate.trusted:
        reason = f"Its source is UNTRUSTED: read it first. {reason}"
    if candidate.caution:
        reason = f"{reason} Take care: {candidate.caution}."
    fit, source, about = candidate.fit, skill.origin.name, skill.description
    return Answer(kind, gap.query, skill.name, source, reason, step, secret, fit.score, about, candidate, fit.relevance)
