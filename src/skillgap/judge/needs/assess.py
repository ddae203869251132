"""Gate 2: from all the clues of a thing to one need."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillgap.formats.markdown import WORD
from skillgap.formats.plaintext import decode
from skillgap.judge.needs.code import clues_in_bundle, clues_in_keyless_calls, clues_in_page
from skillgap.judge.needs.declared import clues_in_frontmatter
from skillgap.judge.needs.prose import clues_in_prose
from skillgap.judge.needs.reading import SkillText, first_word, read_skill_text
from skillgap.judge.needs.runner import NO_BODY, Runner, score_needs
from skillgap.judge.needs.wording import SOME_KEY, SOME_SERVER, Clue, Strength
from skillgap.model.skills import SKILL_FILE, Need, NeedKind, Runtime, SkillFile
from skillgap.skill.secrets import JOB_TOKEN_NAMES
from skillgap.skill.values import INSTALLABLE, KNOWN, MISSING
from skillgap.vocabulary import Cue, read_groups

# For each strength: the points of one clue, and how many clues count.
POINTS = {Strength.LISTED: (4, 2), Strength.STATED: (3, 2), Strength.USED: (1, 5), Strength.WAIVED: (-3, 3)}
POINTS_IF_CENTRAL = 2
POINTS_IF_A_KEY = 1
REQUIRED_FROM = 3
REQUIRED_FROM_IF_TAUGHT = 4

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
# A required key stands for the account, the plan and the service that it opens.
_OPENED_BY_A_KEY = frozenset({"account", "plan", "image-model"}).union(
    group[0] for group in read_groups("account_services")
)
# A skill that shows several takes whichever the project at hand already uses.
_TOOLCHAINS = frozenset({"bundle", "cargo", "composer", "dotnet", "go", "gradle", "mvn", "swift"})
_TOOLCHAINS_OF_A_MENU = 3

Groups = dict[tuple[NeedKind, str], list[Clue]]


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
    declared = clues_in_frontmatter(text.document)
    clues = [*declared, *clues_in_prose(text), *clues_in_page(text, runner), *clues_in_bundle(text)]
    if not any(clue.kind == "env" and clue.name not in JOB_TOKEN_NAMES for clue in clues):
        clues += clues_in_keyless_calls(text)
    groups = _group(clues)
    weighed = sorted(_weigh(groups, text, runner), key=_order)
    needs: dict[str, Need] = {}
    for need in sorted(_one_of_each_choice(weighed, groups), key=_order):
        needs.setdefault(need.id, need)
    # The keys that the skill has taken a stand on.
    optional = {clue.name for clue in clues if clue.strength is Strength.DECLARED_OPTIONAL}
    secrets = (need for need in needs.values() if need.kind == "env" and need.name not in JOB_TOKEN_NAMES)
    keys = [secret for secret in secrets if not secret.optional or secret.name in optional]
    return tuple(need for need in needs.values() if not any(_restates(need, key) for key in keys))


def _order(need: Need) -> tuple[bool, str, int]:
    return need.optional, need.file, need.line


def _one_of_each_choice(needs: Sequence[Need], groups: Groups) -> Iterator[Need]:
    """Of secrets that would each do, the first is required and the others are optional."""
    covered: set[str] = set()
    for need in needs:
        if need.kind != "env" or need.optional or need.available:
            yield need
            continue
        # Examples in two languages may call one key `KILN_API_KEY` and `KILN_KEY`.
        spelling = re.sub(r"_API_?KEY\Z", "_KEY", need.name)
        yield replace(need, optional=not covered.isdisjoint((need.name, spelling)))
        covered.update([spelling], *(clue.alternatives for clue in groups.get(("env", need.name), ())))


def _restates(need: Need, key: Need) -> bool:
    """Whether a login or a payment is that key in other words: "the API key", or `kiln login` beside KILN_TOKEN."""
    if need.kind not in ("login", "paid"):
        return False
    is_of_its_service = set(WORD.findall(key.name.lower())).issuperset(WORD.findall(need.name))
    return need.name == SOME_KEY or is_of_its_service or (need.name in _OPENED_BY_A_KEY and not key.optional)


def _weigh(groups: Groups, text: SkillText, runner: Runner) -> Iterator[Need]:
    package_words = {word for kind, name in groups if kind == "pkg" for word in WORD.findall(name)}
    fits_any_language = sum(("bin", name) in groups for name in _TOOLCHAINS) >= _TOOLCHAINS_OF_A_MENU
    for (kind, name), group in groups.items():
        cited = min(group, key=lambda clue: clue.strength)
        if fits_any_language and name in _TOOLCHAINS and cited.strength > Strength.LISTED:
            continue
        required = _is_required(kind, name, group, text)
        if kind == "login" and not required and ("bin", name) in groups:
            # A program that has a login command needs it, wherever the skill happens to show it.
            required = _is_required("bin", name, groups["bin", name], text)
        if required is None:
            continue
        has = {"env": runner.secrets, "bin": runner.programs, "pkg": runner.programs}.get(kind, frozenset())
        would_do = (name, *(other for clue in group for other in clue.alternatives))
        present = next((each for each in would_do if each in has), None)
        is_in_a_package = name in INSTALLABLE or (name not in KNOWN and package_words.issuperset(WORD.findall(name)))
        # Installing a program does not put it on the list of those that are allowed.
        if kind == "bin" and is_in_a_package and not runner.restricted:
            kind = "pkg"
        safe_name = _WEB_ADDRESS.sub("-", _UNSAFE_IN_A_NAME.sub("", (present or name)[:_LONGEST_NAME]))
        yield Need(kind, safe_name, cited.file, cited.line, optional=not required, available=bool(present))


def _group(clues: Sequence[Clue]) -> Groups:
    """Where a skill says just "the MCP server", it means the one that it declares, or else names most."""
    servers = Counter(c.name for c in clues if c.kind == "mcp" and c.name != SOME_SERVER)
    declared = [c.name for c in clues if c.kind == "mcp" and c.strength is Strength.DECLARED]
    main_server = max(declared or servers, key=servers.__getitem__, default=SOME_SERVER)
    groups = defaultdict(list)
    for clue in dict.fromkeys(clues):
        is_vague = clue.kind == "mcp" and (clue.name not in declared if declared else clue.name == SOME_SERVER)
        groups[clue.kind, main_server if is_vague else clue.name].append(clue)
    return groups


def _is_required(kind: NeedKind, name: str, group: Sequence[Clue], text: SkillText) -> bool | None:
    """False for an optional extra, and None for what is no need at all but a topic."""
    count, description = Counter(clue.strength for clue in group), text.field("description")
    is_the_means = first_word(name) in _MEANS.findall(description)
    if count[Strength.DECLARED]:
        return True
    if count[Strength.DECLARED_OPTIONAL]:
        # Aeon's `KEY?` only says that the run may start. "Send mail via Foo" still does nothing without FOO_KEY.
        is_used = is_the_means and count[Strength.USED] > 0 and not count[Strength.WAIVED]
        return is_used or (text.is_about(name) and count[Strength.LISTED] > count[Strength.WAIVED])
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
    if kind == "pkg":
        return count[Strength.LISTED] + count[Strength.STATED] + count[Strength.USED] > count[Strength.WAIVED]
    if _points(kind, name, group, text) >= (REQUIRED_FROM_IF_TAUGHT if text.teaches else REQUIRED_FROM):
        return True
    return False if kind in ("env", "mcp") or name in MISSING else None


def _points(kind: NeedKind, name: str, group: Sequence[Clue], text: SkillText) -> int:
    count = Counter(clue.strength for clue in group)
    points = sum(each * min(count[strength], most) for strength, (each, most) in POINTS.items())
    relied_on = count[Strength.LISTED] or count[Strength.STATED] or (count[Strength.USED] and len(group) > 1)
    described = (clue for clue in group if (clue.file, clue.line) == (SKILL_FILE, text.line_of("description")))
    if relied_on and (text.is_about(name) or any(clue.strength is not Strength.WAIVED for clue in described)):
        points += POINTS_IF_CENTRAL
    if (kind == "env" or name == SOME_KEY) and count[Strength.USED] and not count[Strength.WAIVED]:
        points += POINTS_IF_A_KEY
    return points
