"""Answers that the repository holds already: a skill to switch on, or a secret to set."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from skillgap.answers.checks import domains_for, why_no_help
from skillgap.answers.repository import Repository
from skillgap.answers.steps import set_secret, switch_on
from skillgap.judge.fit.words import content_words
from skillgap.judge.gates import runtime_of
from skillgap.judge.needs.runner import only_missing_secret
from skillgap.layouts.installed import OwnSkill
from skillgap.model.answers import Answer
from skillgap.model.gaps import Gap
from skillgap.model.skills import BEST_FIT, GOOD_FIT, LOWEST_USEFUL_FIT, Fit, Skill
from skillgap.skill.secrets import JOB_TOKEN_NAMES
from skillgap.vocabulary import read_words

MOST_TO_SWITCH_ON = 2
_CHARACTERS_PER_MENTION = 1500
_WORDS_OF_THE_LEAD = 6
_FEW_SKILLS = 3
_SHARE_OF_SKILLS = 0.05
"""Words that more skills have are everyday words of this repository, and name no service."""
_THIS_JOB = "search-skill"
_IN_PLACE_OF_THE_JOB_TOKEN = re.compile(r"secrets\.([A-Z]\w*)\s*\|\|\s*(?:secrets\.GITHUB_TOKEN|github\.token)")


def covering_skill(fits: Sequence[tuple[Skill, Fit]], troubled: set[str], repository: Repository) -> str | None:
    """One that is switched on, works, and has the job as its main purpose."""
    working = repository.activity.switched_on - repository.activity.failing - troubled
    return next((skill.name for skill, fit in fits if fit.score == BEST_FIT and skill.name.lower() in working), None)


def switched_off_answers(
    gap: Gap, fits: Sequence[tuple[Skill, Fit]], covered_by: str | None, repository: Repository
) -> list[Answer]:
    """Beside a skill that does the job already, only one that fits better still is worth switching on."""
    installed, activity = repository.installed, repository.activity
    found = [(skill.name, fit) for skill, fit in takewhile(lambda pair: pair[0].name != covered_by, fits)]
    found += [] if covered_by else _fits_by_text(gap, installed.skills)
    # To switch on what the operator runs another way, or has tried and switched off, is no advice.
    passed_over = {_THIS_JOB, (gap.skill or "").lower(), *activity.switched_on}
    passed_over |= set() if gap.is_asked else activity.familiar | activity.failing

    answers = []
    for name, fit in sorted(found, key=lambda pair: -pair[1].score):
        own = installed.called(name)
        is_wanted = fit.score >= gap.lowest_fit and name.lower() not in passed_over
        if own and is_wanted and (answer := _for_switched_off(gap, own, fit, repository)):
            answers.append(answer)
            passed_over.add(name.lower())
        if len(answers) == MOST_TO_SWITCH_ON:
            break
    return answers


def _fits_by_text(gap: Gap, skills: Sequence[OwnSkill]) -> Iterator[tuple[str, Fit]]:
    """Those whose text has the very words, which the ranker may not credit. None mends a service that is in trouble."""
    words = [word for word in content_words(gap.query) if word != "api"]
    if gap.symptom not in ("wish", "postponed") or set(words) <= read_words("general"):
        return
    phrase = re.compile(r"(?<![^\W_])" + r"[\s_-]?".join(map(re.escape, words)) + r"s?(?![^\W_])")
    texts = ((own, own.text.lower()) for own in skills)
    counts = {own: count for own, text in texts if words[0] in text and (count := len(phrase.findall(text)))}
    if len(counts) > max(_FEW_SKILLS, _SHARE_OF_SKILLS * len(skills)):
        return
    for own in sorted(counts, key=lambda own: -counts[own]):
        if phrase.search(" ".join(own.skill.description.lower().split()[:_WORDS_OF_THE_LEAD])):
            yield own.name, Fit(BEST_FIT, 0, f'Its description opens with "{gap.query}".')
        elif domains_for("".join(words), own.files):
            score = max(GOOD_FIT, gap.lowest_fit)
            yield own.name, Fit(score, 0, f'Its instructions call the service of "{gap.query}".')
        elif counts[own] * _CHARACTERS_PER_MENTION >= len(own.text):
            yield own.name, Fit(LOWEST_USEFUL_FIT, 0, f'Its instructions mention "{gap.query}".')


def _for_switched_off(gap: Gap, own: OwnSkill, fit: Fit, repository: Repository) -> Answer | None:
    """It was written for this runner, so only a secret can be lacking."""
    runtime = runtime_of(own.files, repository.runner)
    if why_no_help(gap, repository, own.skill, own.files, runtime):
        return None
    secrets = [need for need in runtime.needs if need.kind == "env" and not need.optional]
    lacking = [need.name for need in secrets if not need.available]
    step, about = switch_on(repository.layout, own.name), own.skill.description
    answer = partial(
        Answer, query=gap.query, skill=own.name, source=None, fit=fit.score, description=about, relevance=fit.relevance
    )
    if not lacking:
        to_store = [need.name for need in secrets if need.name not in JOB_TOKEN_NAMES]
        takes = f" It needs {' and '.join(to_store)} to be set." if to_store else ""
        reason = f"This repository has it, switched off. {fit.reason}{takes}"
        return answer("enable", reason=reason, next_step=step)
    if len(lacking) > 1 or not repository.is_news(lacking[0], gap):
        return None
    reason = f"This repository has it, switched off, and it lacks only this secret. {fit.reason}"
    step = f"{set_secret(repository, lacking[0])} {step}"
    return answer("key", reason=reason, next_step=step, secret=lacking[0])


def keys_for_the_trouble(gap: Gap, repository: Repository) -> Iterator[Answer]:
    """The secret behind a symptom, where the notes show only the symptom."""
    if gap.symptom == "no-pull-request":
        secret = next(iter(_IN_PLACE_OF_THE_JOB_TOKEN.findall(repository.workflows)), None)
        if secret and repository.is_news(secret, gap):
            reason = "The workflow uses it in place of the job's own token, which is being refused."
            step = f"Store a GitHub token that may write contents and pull requests as the repository secret {secret}."
            yield Answer("key", gap.query, gap.skill, None, reason, step, secret)
    elif (own := repository.installed.called(gap.skill)) and gap.symptom != "unconfigured":
        secret = only_missing_secret(runtime_of(own.files, repository.runner))
        reason = "It needs this secret, and the workflow does not pass it on."
        if not secret:
            secret = repository.activity.key_behind(gap)
            reason = "It reads this key for that source. No log shows the key at work, so it may be unset or invalid."
        if secret and repository.is_news(secret, gap):
            yield Answer("key", gap.query, own.name, None, reason, set_secret(repository, secret, own), secret)
