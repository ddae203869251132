"""The answer `update`: upstream has changed the troubled skill, and the change concerns the trouble."""

import re
from collections.abc import Collection

from skillgap.answers.repository import Repository
from skillgap.answers.steps import scripts_lacking
from skillgap.formats.plaintext import decode
from skillgap.judge.fit.words import content_words
from skillgap.layouts.installed import OwnSkill
from skillgap.model.answers import Answer
from skillgap.model.gaps import Gap
from skillgap.sources.history import History, phrases_of
from skillgap.sources.source import Source
from skillgap.sources.tree import Tree
from skillgap.vocabulary import read_words

_PLAIN_PATH = re.compile(r"[\w./-]+", re.ASCII)
_TOKEN = re.compile(r"\w(?:[\w./-]{0,200}\w)?")
# What an agent copies from its instructions into its log: a status or a variable, a path or a host, an HTTP error.
_SIGN = re.compile(r"[A-Z][A-Z\d]+(?:_[A-Z\d]+)+|[\w./-]*[a-z]{2}[./][a-z][\w./-]*\.[a-z]{2,4}|4(?:0[1-4]|29)")


def update_answer(gap: Gap, repository: Repository, upstream: Source) -> Answer | None:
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
