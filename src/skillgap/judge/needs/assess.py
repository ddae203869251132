"""Gate 2: from all the clues of a thing to one need, and from the needs to a score."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillgap.formats.plaintext import decode
from skillgap.judge.needs import code
from skillgap.judge.needs.declared import clues_in_compatibility, clues_in_frontmatter
from skillgap.judge.needs.prose import clues_in_description, clues_in_sentence
from skillgap.judge.needs.reading import SkillText, read_skill_text
from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.wording import IMAGE_MODEL, PAID_PLAN, SOME_ACCOUNT, SOME_KEY, SOME_SERVER, Clue, Strength
from skillgap.model.skills import SKILL_FILE, Need, NeedKind, Runtime, SkillFile
from skillgap.skill.secrets import JOB_TOKEN_NAMES
from skillgap.skill.values import INSTALLABLE, KNOWN, MISSING
from skillgap.vocabulary import read_groups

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
# A skill that shows this many takes whichever the project at hand already uses.
_TOOLCHAINS_OF_A_MENU = 3
_WORD_BREAK = re.compile(r"[@/_-]")
# A key stands for the account, the plan and the service that it opens.
_OPENED_BY_A_KEY = frozenset({SOME_KEY, SOME_ACCOUNT, PAID_PLAN, IMAGE_MODEL}).union(
    group[0] for group in read_groups("account_services")
)
_TOOLCHAINS = frozenset({"bundle", "cargo", "composer", "dotnet", "go", "gradle", "mvn", "swift"})
_GH_COMMAND = re.compile(r"\bgh(?:` CLI| (?:api|issue|pr|repo|run|CLI))\b")
_NAMES_IN_A_REASON = 4
_NO_BODY = f"Its {SKILL_FILE} has no body, so it tells the agent nothing."
_NO_INSTRUCTION = re.compile(r"^#{1,6} .*|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE)

Groups = dict[tuple[NeedKind, str], list[Clue]]


def assess_runtime(files: Sequence[SkillFile], runner: Runner) -> Runtime:
    """A skill that cannot be read does not run; nothing in its files raises an error."""
    if not any(file.path == SKILL_FILE and decode(file.data).strip() for file in files):
        return Runtime(False, 1, f"Its {SKILL_FILE} is absent or empty.")
    text = read_skill_text(files)
    if text is None:
        return Runtime(
            False, 1, f"Its frontmatter cannot be read, or its {SKILL_FILE} is too long, so its needs are unknown."
        )
    needs = find_needs(text, files, runner)
    if not _NO_INSTRUCTION.sub("", text.document.body).strip():
        return Runtime(False, 1, _NO_BODY, needs)
    return _score(needs, runner)


def find_needs(text: SkillText, files: Sequence[SkillFile], runner: Runner) -> tuple[Need, ...]:
    clues = [
        *clues_in_frontmatter(text.document),
        *clues_in_compatibility(text),
        *clues_in_description(text),
        *(clue for sentence in text.sentences for clue in clues_in_sentence(sentence)),
        *code.clues_in_code(text),
        *code.clues_in_bundle(text, files),
        *code.clues_in_forbidden_calls(text, files, runner),
    ]
    return _weigh([*clues, *code.clues_in_keyless_calls(text, clues)], text, runner)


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


def _weigh(clues: Sequence[Clue], text: SkillText, runner: Runner) -> tuple[Need, ...]:
    """Each need once: the required ones first, and then by place."""
    groups = _group(clues)
    needs: dict[str, Need] = {}
    found = sorted(_needs(groups, text, runner), key=_order)
    for need in sorted(_one_of_each_choice(found, groups), key=_order):
        needs.setdefault(need.id, need)
    # What a skill says of "the API key" is about the secret that it names, if it has taken a stand on one.
    secrets = [
        need.name
        for need in needs.values()
        if need.kind == "env" and need.name not in JOB_TOKEN_NAMES
        if not need.optional
        or any(c.strength is Strength.DECLARED_OPTIONAL for c in groups.get(("env", need.name), ()))
    ]
    words = {word for name in secrets for word in _words(name)}
    return tuple(need for need in needs.values() if not (secrets and _restates_a_secret(need, words)))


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


def _group(clues: Sequence[Clue]) -> Groups:
    """Where a skill says just "the MCP server", it means the one that it declares, or else names most."""
    servers = Counter(c.name for c in clues if c.kind == "mcp" and c.name != SOME_SERVER)
    declared = [c.name for c in clues if c.kind == "mcp" and c.strength is Strength.DECLARED]
    main_server = max(declared or servers, key=servers.__getitem__, default=SOME_SERVER)
    groups: Groups = defaultdict(list)
    for clue in dict.fromkeys(clues):
        if clue.kind == "mcp" and (clue.name not in declared if declared else clue.name == SOME_SERVER):
            clue = replace(clue, name=main_server)
        groups[clue.kind, clue.name].append(clue)
    return dict(groups)


def _needs(groups: Groups, text: SkillText, runner: Runner) -> Iterator[Need]:
    package_words = {word for kind, name in groups if kind == "pkg" for word in _words(name)}
    fits_any_language = sum(("bin", name) in groups for name in _TOOLCHAINS) >= _TOOLCHAINS_OF_A_MENU
    for (kind, name), group in groups.items():
        if fits_any_language and name in _TOOLCHAINS and all(c.strength > Strength.LISTED for c in group):
            continue
        required = _is_required(group, text)
        if kind == "login" and not required and ("bin", name) in groups:
            # A program that has a login command needs it, wherever the skill happens to show it.
            required = _is_required(groups["bin", name], text)
        if required is None:
            continue
        present = _what_the_runner_has(group, runner)
        comes_with_a_package = name in INSTALLABLE or (name not in KNOWN and package_words.issuperset(_words(name)))
        # Installing a program does not put it on the list of those that are allowed.
        if kind == "bin" and comes_with_a_package and not runner.restricted:
            kind = "pkg"
        cited = min(group, key=lambda clue: clue.strength)
        yield Need(kind, _safe(present or name), cited.file, cited.line, optional=not required, available=bool(present))


def _is_required(group: Sequence[Clue], text: SkillText) -> bool | None:
    """False for an optional extra, and None for what is no need at all but a topic."""
    count = Counter(clue.strength for clue in group)
    kind, name = group[0].kind, group[0].name
    if count[Strength.DECLARED]:
        return True
    if count[Strength.DECLARED_OPTIONAL]:
        # Aeon's `KEY?` only says that the run may start. "Send mail via Foo" still does nothing without FOO_KEY.
        is_the_means = text.works_through(name) and count[Strength.USED] > 0 and not count[Strength.WAIVED]
        return is_the_means or (text.is_about(name) and count[Strength.LISTED] > count[Strength.WAIVED])
    if count[Strength.MENTIONED] == len(group) or (kind == "mcp" and text.works_on_mcp_servers):
        return None
    if (kind, name) == ("mcp", "github") and _GH_COMMAND.search(text.document.body):
        return False
    # A skill that is called `foo` and never says that it can do without FOO_KEY is a client of that service.
    is_client = kind in ("env", "mcp") and text.is_named_after(name) and not count[Strength.WAIVED]
    # Much source code makes no lesson of one whose job is done "with the Foo API".
    is_operated = not text.teaches or (text.works_through(name) and not text.only_advises)
    if is_client and (is_operated or count[Strength.STATED]):
        return True
    # An example can show a program or a key, but only the agent itself calls an MCP server.
    only_shown = text.only_advises if kind == "pkg" else text.teaches and kind != "mcp"
    if only_shown and not count[Strength.LISTED]:
        return None
    if kind == "pkg":
        return count[Strength.LISTED] + count[Strength.STATED] + count[Strength.USED] > count[Strength.WAIVED]
    if _points(group, text) >= (REQUIRED_FROM_IF_TAUGHT if text.teaches else REQUIRED_FROM):
        return True
    return False if kind in ("env", "mcp") or name in MISSING else None


def _points(group: Sequence[Clue], text: SkillText) -> int:
    count = Counter(clue.strength for clue in group)
    points = sum(each * min(count[strength], most) for strength, (each, most) in POINTS.items())
    description = text.line_of("description")
    described = any(c.line == description and c.strength is not Strength.WAIVED for c in group)
    relied_on = count[Strength.LISTED] or count[Strength.STATED] or (count[Strength.USED] and len(group) > 1)
    is_central = relied_on and (described or text.is_about(group[0].name))
    is_key = group[0].kind == "env" or group[0].name == SOME_KEY
    unhedged_key = is_key and count[Strength.USED] and not count[Strength.WAIVED]
    return points + (POINTS_IF_CENTRAL if is_central else 0) + (POINTS_IF_A_KEY if unhedged_key else 0)


def _what_the_runner_has(group: Sequence[Clue], runner: Runner) -> str | None:
    """The thing itself, or one that would do instead."""
    has = {"env": runner.secrets, "bin": runner.programs, "pkg": runner.programs}.get(group[0].kind, frozenset())
    names = (group[0].name, *(other for clue in group for other in clue.alternatives))
    return next((name for name in names if name in has), None)


def _restates_a_secret(need: Need, words_of_secrets: set[str]) -> bool:
    is_vague = need.name in _OPENED_BY_A_KEY
    return need.kind in ("login", "paid") and (is_vague or words_of_secrets.issuperset(_words(need.name)))


def _safe(name: str) -> str:
    return _WEB_ADDRESS.sub("-", _UNSAFE_IN_A_NAME.sub("", name[:_LONGEST_NAME]))


def _words(name: str) -> list[str]:
    return [word for word in _WORD_BREAK.split(name.lower()) if word]
