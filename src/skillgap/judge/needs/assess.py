"""Gate 2 and the compatibility score of one skill."""

import re
from collections.abc import Sequence

from skillgap.judge.needs.bundled import clues_in_bundle
from skillgap.judge.needs.commands import clues_in_code
from skillgap.judge.needs.declared import clues_in_frontmatter
from skillgap.judge.needs.description import clues_in_description
from skillgap.judge.needs.forbidden import clues_in_forbidden_calls
from skillgap.judge.needs.keys import clues_in_keyless_calls, clues_to_keys
from skillgap.judge.needs.prose import clues_in_sentence
from skillgap.judge.needs.purpose import read_purpose
from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.skill_text import SkillText, main_text, read_skill_text
from skillgap.judge.needs.ways import with_one_way_enough
from skillgap.judge.needs.weigh import weigh
from skillgap.model import SKILL_FILE, Need, Runtime, SkillFile

_NAMES_IN_A_REASON = 4
_NO_BODY = f"Its {SKILL_FILE} has no body, so it tells the agent nothing."
_NO_INSTRUCTION = re.compile(r"^#{1,6} .*|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE)


def assess_runtime(files: Sequence[SkillFile], runner: Runner) -> Runtime:
    """A skill that cannot be read does not run; nothing in its files raises an error."""
    if not main_text(files).strip():
        return Runtime(False, 1, f"Its {SKILL_FILE} is absent or empty.")
    text = read_skill_text(files)
    if text is None:
        return Runtime(False, 1, "Its frontmatter cannot be read, so its needs are unknown.")
    needs = find_needs(text, files, runner)
    if not _NO_INSTRUCTION.sub("", text.document.body).strip():
        return Runtime(False, 1, _NO_BODY, needs)
    return _score(needs, runner)


def find_needs(text: SkillText, files: Sequence[SkillFile], runner: Runner) -> tuple[Need, ...]:
    document, body = text
    clues = [
        *clues_in_frontmatter(document),
        *clues_in_description(document, body),
        *(clue for sentence in body.sentences for clue in clues_in_sentence(sentence)),
        *clues_in_code(body),
        *clues_to_keys(body),
        *clues_in_bundle(files, body),
        *clues_in_forbidden_calls(body, files, runner),
    ]
    purpose = read_purpose(document, body)
    clues = with_one_way_enough(clues, body, purpose, runner)
    return weigh([*clues, *clues_in_keyless_calls(body, clues)], purpose, runner)


def only_missing_secret(runtime: Runtime) -> str | None:
    """The secret that is all that keeps the skill from running, if there is just one."""
    blocking = _blocking(runtime.needs)
    is_all_that_lacks = len(blocking) == 1 and blocking[0].kind == "env" and runtime.reason != _NO_BODY
    return blocking[0].name if is_all_that_lacks else None


def _blocking(needs: Sequence[Need]) -> list[Need]:
    """A package is not among them, as the skill can install it."""
    return [need for need in needs if not (need.available or need.optional or need.kind == "pkg")]


def _score(needs: tuple[Need, ...], runner: Runner) -> Runtime:
    lacking = [need for need in needs if not need.available]
    required = [need for need in lacking if not need.optional]
    if blocking := _blocking(needs):
        if runner.lists_only:
            return Runtime(True, 3, f"It runs on a machine that has {_listed(blocking)}.", needs)
        is_forbidden = runner.restricted and any(need.kind == "bin" for need in blocking)
        why = "lacks or does not allow" if is_forbidden else "lacks"
        return Runtime(False, 1, f"Its main job needs {_listed(blocking)}, which the runner {why}.", needs)
    if required:
        return Runtime(True, 3, f"It runs once pip or npm has installed {_listed(required)}.", needs)
    if runner.lists_only:
        extras = f"It needs only optional extras: {_listed(lacking)}." if lacking else "It needs nothing unusual."
        return Runtime(True, 4 if lacking else 5, extras, needs)
    if lacking:
        return Runtime(True, 4, f"The runner lacks only optional extras: {_listed(lacking)}.", needs)
    return Runtime(True, 5, "It needs nothing that the runner lacks.", needs)


def _listed(needs: list[Need]) -> str:
    names = [need.id for need in needs[:_NAMES_IN_A_REASON]]
    if len(needs) > len(names):
        names.append(f"{len(needs) - len(names)} more")
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
