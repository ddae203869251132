"""From all the sightings of a thing to one need: required, optional, or none at all."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillgap.judge.needs.programs import INSTALLABLE, KNOWN, MISSING, TOOLCHAINS
from skillgap.judge.needs.runner import JOB_TOKEN_NAMES, Runner
from skillgap.judge.needs.sighting import IMAGE_MODEL, SOME_ACCOUNT, SOME_KEY, SOME_SERVER, Force, Sighting
from skillgap.judge.needs.stance import Stance
from skillgap.model import Need, NeedKind

# For each force: the points of one sighting, and how many sightings count.
POINTS = {Force.LISTED: (4, 2), Force.STATED: (3, 2), Force.USED: (1, 5), Force.WAIVED: (-3, 3)}
POINTS_IF_CENTRAL = 2
POINTS_IF_A_KEY = 1
REQUIRED_FROM = 3
REQUIRED_FROM_IF_TAUGHT = 4

# Only npm's `@scope/name` keeps its `@`, which elsewhere would mention a person.
_UNSAFE_IN_A_NAME = re.compile(r"[^\w.@/+-]|(?<=.)@|\A@(?![\w.-]+/)", re.ASCII)
_WEB_ADDRESS = re.compile(r"(?<=www)\.", re.IGNORECASE)
_LONGEST_NAME = 64
_USES_OF_A_CLIENT = 5
# A skill that shows this many takes whichever the project at hand already uses.
_TOOLCHAINS_OF_A_MENU = 3
_WORD_BREAK = re.compile(r"[@/_-]")

Groups = dict[tuple[NeedKind, str], list[Sighting]]


def weigh(sightings: Sequence[Sighting], stance: Stance, runner: Runner) -> tuple[Need, ...]:
    """Each need once: the required ones first, and then by place."""
    groups = _group(sightings)
    needs: dict[str, Need] = {}
    for need in sorted(_needs(groups, stance, runner), key=lambda n: (n.optional, n.file, n.line, n.id)):
        needs.setdefault(need.id, need)
    # What a skill says of "the API key" is about the secret that it names, if it has taken a stand on one.
    secrets = [
        need.name
        for need in needs.values()
        if need.kind == "env" and need.name not in JOB_TOKEN_NAMES
        if not need.optional or any(s.force is Force.DECLARED_OPTIONAL for s in groups.get(("env", need.name), ()))
    ]
    words = {word for name in secrets for word in _words(name)}
    return tuple(need for need in needs.values() if not (secrets and _restates_a_secret(need, words)))


def _group(sightings: Sequence[Sighting]) -> Groups:
    """Where a skill says just "the MCP server", it means the one that it declares, or else names most."""
    servers = Counter(s.name for s in sightings if s.kind == "mcp" and s.name != SOME_SERVER)
    declared = [s.name for s in sightings if s.kind == "mcp" and s.force is Force.DECLARED]
    main_server = max(declared or servers, key=servers.__getitem__, default=SOME_SERVER)
    groups: Groups = defaultdict(list)
    for sighting in dict.fromkeys(sightings):
        if sighting.kind == "mcp" and (sighting.name not in declared if declared else sighting.name == SOME_SERVER):
            sighting = replace(sighting, name=main_server)
        groups[sighting.kind, sighting.name].append(sighting)
    return dict(groups)


def _needs(groups: Groups, stance: Stance, runner: Runner) -> Iterator[Need]:
    package_words = {word for kind, name in groups if kind == "pkg" for word in _words(name)}
    fits_any_language = sum(("bin", name) in groups for name in TOOLCHAINS) >= _TOOLCHAINS_OF_A_MENU
    for (kind, name), group in groups.items():
        if fits_any_language and name in TOOLCHAINS and all(s.force > Force.LISTED for s in group):
            continue
        required = _is_required(group, stance)
        if kind == "login" and not required and ("bin", name) in groups:
            # A program that has a login command needs it, wherever the skill happens to show it.
            required = _is_required(groups["bin", name], stance)
        if required is None:
            continue
        present = _what_the_runner_has(group, runner)
        comes_with_a_package = name in INSTALLABLE or (name not in KNOWN and package_words.issuperset(_words(name)))
        if kind == "bin" and comes_with_a_package:
            kind = "pkg"
        cited = min(group, key=lambda sighting: sighting.force)
        yield Need(kind, _safe(present or name), cited.file, cited.line, optional=not required, available=bool(present))


def _is_required(group: Sequence[Sighting], stance: Stance) -> bool | None:
    """False for an optional extra, and None for what is no need at all but a topic."""
    count = Counter(sighting.force for sighting in group)
    kind, name = group[0].kind, group[0].name
    if count[Force.DECLARED]:
        return True
    if count[Force.DECLARED_OPTIONAL]:
        # Aeon's `KEY?` only says that the run may start. "Send mail via Foo" still does nothing without FOO_KEY.
        is_the_means = stance.works_through(name) and count[Force.USED] > 0 and not count[Force.WAIVED]
        return is_the_means or (stance.is_about(name) and count[Force.LISTED] > count[Force.WAIVED])
    if count[Force.MENTIONED] == len(group) or (kind == "mcp" and stance.works_on_mcp_servers):
        return None
    if (kind, name) == ("mcp", "github") and stance.shows_gh:
        return False
    # A skill that is called `foo` and never says that it can do without FOO_KEY is a client of that service.
    is_client = kind in ("env", "mcp") and stance.is_named_after(name) and not count[Force.WAIVED]
    if is_client and (not stance.teaches or count[Force.STATED] or count[Force.USED] >= _USES_OF_A_CLIENT):
        return True
    # An example can show a program or a key, but only the agent itself calls an MCP server.
    only_shown = stance.only_advises if kind == "pkg" else stance.teaches and kind != "mcp"
    if only_shown and not count[Force.LISTED]:
        return None
    if kind == "pkg":
        return count[Force.LISTED] + count[Force.STATED] + count[Force.USED] > count[Force.WAIVED]
    if _points(group, stance) >= (REQUIRED_FROM_IF_TAUGHT if stance.teaches else REQUIRED_FROM):
        return True
    return False if kind in ("env", "mcp") or name in MISSING else None


def _points(group: Sequence[Sighting], stance: Stance) -> int:
    count = Counter(sighting.force for sighting in group)
    points = sum(each * min(count[force], most) for force, (each, most) in POINTS.items())
    described = any(s.line == stance.description_line and s.force is not Force.WAIVED for s in group)
    relied_on = count[Force.LISTED] or count[Force.STATED] or (count[Force.USED] and len(group) > 1)
    is_central = relied_on and (described or stance.is_about(group[0].name))
    is_key = group[0].kind == "env" or group[0].name == SOME_KEY
    unhedged_key = is_key and count[Force.USED] and not count[Force.WAIVED]
    return points + (POINTS_IF_CENTRAL if is_central else 0) + (POINTS_IF_A_KEY if unhedged_key else 0)


def _what_the_runner_has(group: Sequence[Sighting], runner: Runner) -> str | None:
    """The thing itself, or one that would do instead."""
    has = {"env": runner.secrets, "bin": runner.programs, "pkg": runner.programs}.get(group[0].kind, frozenset())
    names = (group[0].name, *(other for sighting in group for other in sighting.alternatives))
    return next((name for name in names if name in has), None)


def _restates_a_secret(need: Need, words_of_secrets: set[str]) -> bool:
    is_vague = need.name in (SOME_KEY, SOME_ACCOUNT, IMAGE_MODEL)
    return need.kind in ("login", "paid") and (is_vague or words_of_secrets.issuperset(_words(need.name)))


def _safe(name: str) -> str:
    return _WEB_ADDRESS.sub("-", _UNSAFE_IN_A_NAME.sub("", name[:_LONGEST_NAME]))


def _words(name: str) -> list[str]:
    return [word for word in _WORD_BREAK.split(name.lower()) if word]
