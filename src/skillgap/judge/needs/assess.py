"""Gate 2 and the compatibility score of one skill."""

from collections.abc import Iterator, Sequence

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.plaintext import decode
from skillgap.judge.needs.body import Body, read_body
from skillgap.judge.needs.bundled import clues_in_bundle
from skillgap.judge.needs.clue import Clue
from skillgap.judge.needs.commands import clues_in_code
from skillgap.judge.needs.declared import clues_in_frontmatter
from skillgap.judge.needs.description import clues_in_description
from skillgap.judge.needs.prose import clues_in_sentence
from skillgap.judge.needs.purpose import read_purpose
from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.weigh import weigh
from skillgap.model import SKILL_FILE, Need, Runtime, SkillFile

_NAMES_IN_A_REASON = 4


def assess_runtime(files: Sequence[SkillFile], runner: Runner) -> Runtime:
    """A skill that cannot be read does not run; nothing in its files raises an error."""
    main = next((file for file in files if file.path == SKILL_FILE), None)
    text = decode(main.data) if main else ""
    if not text.strip():
        return Runtime(False, 1, f"Its {SKILL_FILE} is absent or empty.")
    try:
        document = parse_document(text, SKILL_FILE)
    except InputError:
        return Runtime(False, 1, "Its frontmatter cannot be read, so its needs are unknown.")
    body = read_body(document.body, document.body_line)
    return _score(weigh(list(_clues(document, body, files)), read_purpose(document, body), runner))


def _clues(document: Document, body: Body, files: Sequence[SkillFile]) -> Iterator[Clue]:
    yield from clues_in_frontmatter(document)
    yield from clues_in_description(document, body)
    for sentence in body.sentences:
        yield from clues_in_sentence(sentence)
    yield from clues_in_code(body)
    yield from clues_in_bundle(files, body)


def _score(needs: tuple[Need, ...]) -> Runtime:
    lacking = [need for need in needs if not need.available]
    required = [need for need in lacking if not need.optional]
    if blocking := [need for need in required if need.kind != "pkg"]:
        return Runtime(False, 1, f"Its main job needs {_listed(blocking)}, which the runner lacks.", needs)
    if required:
        return Runtime(True, 3, f"It runs once pip or npm has installed {_listed(required)}.", needs)
    if lacking:
        return Runtime(True, 4, f"The runner lacks only optional extras: {_listed(lacking)}.", needs)
    return Runtime(True, 5, "It needs nothing that the runner lacks.", needs)


def _listed(needs: list[Need]) -> str:
    names = [need.id for need in needs[:_NAMES_IN_A_REASON]]
    if len(needs) > len(names):
        names.append(f"{len(needs) - len(names)} more")
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
