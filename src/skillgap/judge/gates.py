"""The gates that judge a skill by itself. Parsing one takes longer than finding it, so what that gives is kept.

The readers are imported only on a miss, which a warm search never has.
"""

import hashlib
from collections.abc import Sequence
from datetime import date

import msgspec

from skillgap.host.cache import kept
from skillgap.judge.needs.runner import Runner
from skillgap.model.skills import Origin, Runtime, SkillFile

RECENCY_BY_AGE = ((30, 5), (60, 4), (90, 3), (135, 2), (180, 1))
SCRIPTS_UNREAD = "Its scripts were not read, and may need more."


def runtime_of(files: Sequence[SkillFile], runner: Runner) -> Runtime:
    def assess() -> object:
        from skillgap.judge.needs.assess import assess_runtime

        return msgspec.to_builtins(assess_runtime(files, runner))

    version = msgspec.json.encode(runner, order="sorted").decode()
    return msgspec.convert(kept(f"needs of {_digest(files)}", version, assess), Runtime)


def caution_of(files: Sequence[SkillFile], name: str, grants_secrets: bool) -> str | None:
    def examine() -> str | None:
        from skillgap.judge.needs.grants import caution_about

        return caution_about(files, name, grants_secrets)

    caution: str | None = kept(f"caution about {_digest(files)}", ascii((name, grants_secrets)), examine)
    return caution


def _digest(files: Sequence[SkillFile]) -> str:
    return hashlib.sha256(msgspec.msgpack.encode([(ascii(file.path), file.data) for file in files])).hexdigest()


def score_recency(origin: Origin, today: date) -> tuple[int, str]:
    """The score and its reason; 0 fails gate 3."""
    if origin.unreachable:
        return 0, f"Its source is unreachable: {origin.unreachable}."
    if origin.archived:
        return 0, "Its source is archived."
    if origin.updated is None:
        return 0, "Its source has no date of a last change."
    age = max(0, (today - origin.updated).days)
    when = {0: "today", 1: "yesterday"}.get(age, f"{age} days ago")
    return next((score for days, score in RECENCY_BY_AGE if age <= days), 0), f"Its source last changed {when}."
