"""Makes each kind of answer: an own skill to switch on, a secret to set, upstream's update, or a published skill."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import takewhile

from skillgap.answers.checks import domains_for, why_no_help
from skillgap.answers.repository import Repository, add_command, scripts_lacking, set_secret, switch_on
from skillgap.formats.plaintext import decode
from skillgap.judge.decision import TOP, best_first, top_three
from skillgap.judge.fit.words import content_words
from skillgap.judge.gates import runtime_of
from skillgap.judge.needs.runner import only_missing_secret
from skillgap.layouts.installed import OwnSkill
from skillgap.model.answers import Answer, AnswerKind
from skillgap.model.gaps import Gap
from skillgap.model.skills import BEST_FIT, GOOD_FIT, LOWEST_USEFUL_FIT, Candidate, Fit, Skill
from skillgap.skill.secrets import JOB_TOKEN_NAMES
from skillgap.sources.history import History, phrases_of
from skillgap.sources.source import Source
from skillgap.sources.tree import Tree
from skillgap.vocabulary import read_words

MOST_TO_SWITCH_ON = 2
MOST_FROM_UPSTREAM = 2
_CHARACTERS_PER_MENTION = 1500
_WORDS_OF_THE_LEAD = 6
_FEW_SKILLS = 3
_SHARE_OF_SKILLS = 0.05
"""Words that more skills have are everyday words of this repository, and name no service."""
_THIS_JOB = "search-skill"
_IN_PLACE_OF_THE_JOB_TOKEN = re.compile(r"secrets\.([A-Z]\w*)\s*\|\|\s*(?:secrets\.GITHUB_TOKEN|github\.token)")
_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)
_TOKEN = re.compile(r"\w(?:[\w./-]{0,200}\w)?")
# What an agent copies from its instructions into its log: a status or a variable, a path or a host, an HTTP error.
_SIGN = re.compile(r"[A-Z][A-Z\d]+(?:_[A-Z\d]+)+|[\w./-]*[a-z]{2}[./][a-z][\w./-]*\.[a-z]{2,4}|4(?:0[1-4]|29)")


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


def update_answer(gap: Gap, repository: Repository, upstream: Source) -> Answer | None:
    """If upstream has changed the troubled skill, and the change concerns the trouble."""
    own = repository.installed.called(gap.skill)
    theirs = own and upstream.at(own.skill.path)
    if not own or not theirs or not upstream.origin.commit or not _PLAIN_PATH.fullmatch(theirs.path):
        return None
    signs, newest = signs_of(gap), _text(upstream.tree, theirs.path)
    if not concerns(signs, own.text, newest) or not (ancestor := _ancestor(own, upstream)):
        return None
    commit, older = ancestor
    # The operator's own fix for this trouble is never to be erased.
    if not concerns(signs, older, newest) or concerns(signs, older, own.text):
        return None

    source, folder = upstream.origin.name, theirs.path.rpartition("/")[0]
    step = (
        f"git fetch https://github.com/{source} && "
        f"git diff {commit[:12]} {upstream.origin.commit[:12]} -- {folder} | git apply --3way"
    )
    if scripts := scripts_lacking(newest, upstream.tree, repository):
        step = f"Copy {', '.join(scripts)} from {source}, then run: {step}"
    reason = "Upstream has since rewritten the part of it that this trouble is about."
    reason += "" if older == own.text else " This fork has edits of its own, which the command keeps."
    return Answer("update", gap.query, own.name, source, reason, step, description=theirs.description)


def signs_of(gap: Gap) -> set[str]:
    """The words by which the trouble would be known in a skill's instructions, in lower case."""
    tokens = (token for quote in gap.quotes for token in _TOKEN.findall(quote))
    signs = {token.lower() for token in tokens if _SIGN.fullmatch(token)}
    if gap.symptom in ("source", "secret") and not gap.secret:
        signs |= set(content_words(gap.query)) - read_words("general") - set(content_words(gap.skill or ""))
    return signs


def concerns(signs: Collection[str], old: str, new: str) -> bool:
    """Whether a name or an address with one of the signs in it comes or goes. Mere rewording does not count."""

    def marked(text: str) -> set[str]:
        tokens = set(_TOKEN.findall(text.lower()))
        return {token for token in tokens if any(_holds(token, sign) for sign in signs)}

    return marked(old) != marked(new)


def _holds(token: str, sign: str) -> bool:
    return sign in token and bool(re.search(rf"(?<![^\W_]){re.escape(sign)}(?![^\W_])", token))


def _ancestor(own: OwnSkill, upstream: Source) -> tuple[str, str] | None:
    """The version of upstream's that the fork's copy is, or is nearest to: its commit and its text."""
    history, path = History(upstream.tree), own.skill.path
    revisions = [each for each in history.life([path]) if each.path == path]
    if not history.tip or not (nearest := history.nearest(phrases_of(own.text), revisions)):
        return None
    return nearest[0].commit, _text(history.tip.at(nearest[0].commit), path)


def _text(tree: Tree, path: str) -> str:
    return decode(tree.read([path])[path])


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
