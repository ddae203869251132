"""Gate 2: from all the clues of a thing to one need."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from skillgap.formats.markdown import WORD
from skillgap.formats.plaintext import decode
from skillgap.judge.needs.code import clues_in_bundle, clues_in_page
from skillgap.judge.needs.declared import clues_in_frontmatter
from skillgap.judge.needs.prose import SOME_SERVER, clues_in_prose
from skillgap.judge.needs.reading import SkillText, first_word, read_skill_text
from skillgap.judge.needs.runner import NO_BODY, Runner, score_needs
from skillgap.judge.needs.wording import Clue, Strength
from skillgap.model.skills import SKILL_FILE, Need, NeedKind, Runtime, SkillFile
from skillgap.skill.secrets import JOB_TOKEN_NAMES
from skillgap.skill.values import INSTALLABLE, KNOWN, MISSING
from skillgap.vocabulary.cue import Cue

# For each strength: the points of one clue, and how many clues count.
POINTS = {Strength.LISTED: (4, 2), Strength.STATED: (3, 2), Strength.USED: (1, 5), Strength.WAIVED: (-3, 3)}
POINTS_IF_CENTRAL = 2
POINTS_IF_A_KEY = 1
REQUIRED_FROM = 3

# Only npm's `@scope/name` keeps its `@`, which elsewhere would mention a person.
_UNSAFE_IN_A_NAME = re.compile(r"[^\w.@/+-]|(?<=.)@|\A@(?![\w.-]+/)", re.ASCII)
_WEB_ADDRESS = re.compile(r"(?<=www)\.", re.IGNORECASE)
_LONGEST_NAME = 64
_NO_INSTRUCTION = re.compile(r"^#{1,6} .*|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE)
_GH_COMMAND = re.compile(r"\bgh(?:` CLI| (?:api|issue|pr|repo|run|CLI))\b")
_MEANS = re.compile(r"\b(?:via|through|using|with(?= \S{1,40}+(?: \S{1,40}+){0,2} (?:api|sdk))) (?:the )?([a-z0-9]+)")
# A skill that builds or reviews them speaks of them without calling one.
_WORK_ON_MCP_SERVERS = Cue(
    r"(build|creat|generat|develop|audit|review|secur|test|scaffold|grade)\w{0,4} "
    r"((?!using |via |with |through )\S{1,30} ){0,5}"
    r"(mcp|model context protocol)\S{0,8}( \(.{1,30}\))? (server|config)\w*",
    r"mcp (\w{1,12} )?sdk",
)
_PAID_IN_COIN = ("wallet", "x402")


def assess_runtime(files: Sequence[SkillFile], runner: Runner) -> Runtime:
    """A skill that cannot be read does not run; nothing in its files raises an error."""
    if not any(file.path == SKILL_FILE and decode(file.data).strip() for file in files):
        return Runtime(False, 1, f"Its {SKILL_FILE} is absent or empty.")
    text = read_skill_text(files)
    if text is None or text.facts.document is None:
        reason = f"Its frontmatter cannot be read, or its {SKILL_FILE} is too long, so its needs are unknown."
        return Runtime(False, 1, reason)
    needs = _find_needs(text, runner)
    if not _NO_INSTRUCTION.sub("", text.document.body).strip():
        return Runtime(False, 1, NO_BODY, needs)
    return score_needs(needs, runner)


def secrets_of(files: Sequence[SkillFile]) -> list[Need]:
    """Those other than the job's own token, the required ones first."""
    needs = assess_runtime(files, Runner()).needs
    return [need for need in needs if need.kind == "env" and need.name not in JOB_TOKEN_NAMES]


def _find_needs(text: SkillText, runner: Runner) -> tuple[Need, ...]:
    """Each need once: the required ones first, and then by place."""
    declared = list(clues_in_frontmatter(text.document))
    clues = [*declared, *clues_in_prose(text), *clues_in_page(text, runner), *clues_in_bundle(text)]
    needs: dict[str, Need] = {}
    for need in sorted(_weigh(clues, text, runner), key=lambda need: (need.optional, need.file, need.line)):
        needs.setdefault(need.id, need)
    # A key that the skill has taken a stand on stands for the account, the plan and the service that it opens.
    keys = {clue.name for clue in declared if clue.kind == "env"}
    keys |= {need.name for need in needs.values() if need.kind == "env" and not need.optional}
    opened = ("login", "paid") if keys - JOB_TOKEN_NAMES else ()
    return tuple(need for need in needs.values() if need.kind not in opened or need.name in _PAID_IN_COIN)


def _weigh(clues: Sequence[Clue], text: SkillText, runner: Runner) -> Iterator[Need]:
    groups = _group(clues)
    package_words = {word for kind, name in groups if kind == "pkg" for word in WORD.findall(name)}
    for (kind, name), group in groups.items():
        required = _is_required(kind, name, Counter(clue.strength for clue in group), text)
        if required is None:
            continue
        has = {"env": runner.secrets, "bin": runner.programs, "pkg": runner.programs}.get(kind, frozenset())
        would_do = (name, *(other for clue in group for other in clue.alternatives))
        present = next((each for each in would_do if each in has), None)
        is_in_a_package = name in INSTALLABLE or (name not in KNOWN and package_words.issuperset(WORD.findall(name)))
        # Installing a program does not put it on the list of those that are allowed.
        if kind == "bin" and is_in_a_package and not runner.restricted:
            kind = "pkg"
        cited = min(group, key=lambda clue: clue.strength)
        safe_name = _WEB_ADDRESS.sub("-", _UNSAFE_IN_A_NAME.sub("", (present or name)[:_LONGEST_NAME]))
        yield Need(kind, safe_name, cited.file, cited.line, optional=not required, available=bool(present))


def _group(clues: Sequence[Clue]) -> dict[tuple[NeedKind, str], list[Clue]]:
    """Where a skill says just "the MCP server", it means the one that it declares, or else names most."""
    servers = Counter(c.name for c in clues if c.kind == "mcp" and c.name != SOME_SERVER)
    declared = [c.name for c in clues if c.kind == "mcp" and c.strength is Strength.DECLARED]
    main_server = max(declared or servers, key=servers.__getitem__, default=SOME_SERVER)
    groups = defaultdict(list)
    for clue in dict.fromkeys(clues):
        is_vague = clue.kind == "mcp" and (clue.name not in declared if declared else clue.name == SOME_SERVER)
        groups[clue.kind, main_server if is_vague else clue.name].append(clue)
    return groups


def _is_required(kind: NeedKind, name: str, count: Counter[Strength], text: SkillText) -> bool | None:
    """False for an optional extra, and None for what is no need at all but a topic."""
    description = text.field("description")
    is_the_means = first_word(name) in _MEANS.findall(description)
    is_central = text.names("name", name) or text.names("description", name)
    if count[Strength.DECLARED]:
        return True
    if count[Strength.DECLARED_OPTIONAL]:
        # Aeon's `KEY?` only says that the run may start. "Send mail via Foo" still does nothing without FOO_KEY.
        is_used = is_the_means and count[Strength.USED] > 0 and not count[Strength.WAIVED]
        return is_used or (is_central and count[Strength.LISTED] > count[Strength.WAIVED])
    if count[Strength.MENTIONED] == count.total() or (kind == "mcp" and _WORK_ON_MCP_SERVERS.search(description)):
        return None
    if (kind, name) == ("mcp", "github") and _GH_COMMAND.search(text.document.body):
        return False
    # A skill that is called `foo` and never says that it can do without FOO_KEY is a client of that service.
    is_client = kind in ("env", "mcp") and text.names("name", name) and not count[Strength.WAIVED]
    # Much source code makes no lesson of one that demands the key, or whose job is done "with the Foo API".
    if is_client and not text.only_advises and (count[Strength.STATED] or is_the_means or not text.teaches):
        return True
    # An example can show a program or a key, but only the agent itself calls an MCP server.
    only_shown = text.only_advises if kind == "pkg" else text.teaches and kind != "mcp"
    if only_shown and not count[Strength.LISTED]:
        return None
    relied_on = count[Strength.LISTED] + count[Strength.STATED] + count[Strength.USED]
    if kind == "pkg":
        return relied_on > count[Strength.WAIVED]
    points = sum(each * min(count[strength], most) for strength, (each, most) in POINTS.items())
    if relied_on and count.total() > 1 and is_central:
        points += POINTS_IF_CENTRAL
    if kind == "env" and count[Strength.USED] and not count[Strength.WAIVED]:
        points += POINTS_IF_A_KEY
    if points >= REQUIRED_FROM:
        return True
    return False if kind in ("env", "mcp") or name in MISSING else None
