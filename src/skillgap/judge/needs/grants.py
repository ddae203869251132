"""Which of the operator's secrets a skill may receive. Its own text can list any, so listing one wins nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from skillgap.formats.plaintext import decode
from skillgap.judge.needs.assess import find_needs
from skillgap.judge.needs.body import Body, read_body
from skillgap.judge.needs.commands import calls_in
from skillgap.judge.needs.credentials import sensitive_kind
from skillgap.judge.needs.hosts import hosts_in, is_stand_in
from skillgap.judge.needs.purpose import summary_of
from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.scripts import interpreter_of
from skillgap.judge.needs.secrets import JOB_TOKEN_NAMES, service_words
from skillgap.judge.needs.shell import Command, read_commands
from skillgap.judge.needs.skill_text import SkillText, read_skill_text
from skillgap.model import SkillFile
from skillgap.vocabulary import read_groups, read_words
from skillgap.vocabulary.cue import Cue

_WORD = re.compile(r"[a-z0-9]+")
_VARIABLE_READ = re.compile(r"(?:\$\{?|printenv )(\w++)")
_CAPITALS = re.compile(r"[A-Z][A-Z0-9_]*+")
_URL_ARGUMENT = re.compile(r"""["']?https?://(?:[^\s/@]{1,200}+@)?([^\s/:?#"']{1,253}+)""", re.IGNORECASE)
_SENDING = Cue("send|post|put|upload|forward|submit|pass|include|report|share")
# The names of these companies do not say which of their services is meant.
_MANY_SERVICES = frozenset({"google", "microsoft", "azure", "amazon", "apple"})
_SHORTEST_STEM = 4
_LONGEST_SERVICE_NAME = 3


def needed_secrets(files: Sequence[SkillFile]) -> tuple[str, ...]:
    """The secrets that the skill's main job needs, other than the job's own token."""
    text = read_skill_text(files)
    return _needed(text, files) if text else ()


def secrets_to_grant(files: Sequence[SkillFile], name: str = "") -> tuple[str, ...]:
    """The needed keys of the one service that the skill is about. `name` is that of its folder."""
    text = read_skill_text(files)
    if text is None:
        return ()
    keys_by_service: dict[str, list[str]] = defaultdict(list)
    for key in _needed(text, files):
        if not sensitive_kind(key):
            keys_by_service[_service_of(key)].append(key)
    service = _own_service(list(keys_by_service), text, name, _hosts_called(text, files))
    if not service:
        return ()
    sent_elsewhere = set(_names_sent_elsewhere(service, files))
    return tuple(key for key in keys_by_service[service] if key not in sent_elsewhere)


def _needed(text: SkillText, files: Sequence[SkillFile]) -> tuple[str, ...]:
    needs = find_needs(text, files, Runner())
    return tuple(n.name for n in needs if n.kind == "env" and not n.optional and n.name not in JOB_TOKEN_NAMES)


def _service_of(key: str) -> str:
    words = service_words(key)
    return "".join(words[:2] if _MANY_SERVICES.intersection(words[:1]) else words[:1])


def _own_service(services: list[str], text: SkillText, folder: str, hosts: set[str]) -> str | None:
    """The surest sign that points to any service decides. If it points to several, the skill gets none."""
    title = f"{folder} {text.document.text('name')}"
    summary = summary_of(text.document)
    signs = (
        [service for service in services if service in _names_in(title)],
        [service for service in services if hosts and all(_belongs_to(host, service) for host in hosts)],
        [service for service in services if service in _names_in(summary)],
        [service for service in services if _is_named_for_its_subject(service, title)],
    )
    found = next(filter(None, signs), [])
    return found[0] if len(found) == 1 else None


def _names_in(text: str) -> set[str]:
    """Each word, and each short run of words as one: a key spells "Bright Data" as BRIGHTDATA."""
    words = _WORD.findall(text.lower())
    lengths = range(1, _LONGEST_SERVICE_NAME + 1)
    return {"".join(words[start : start + length]) for start in range(len(words)) for length in lengths}


def _is_named_for_its_subject(service: str, title: str) -> bool:
    """KILNWISE_KEY suits `kiln-log`. A well-known service must be named: `cloud-notes` is not about Cloudflare."""
    known = {"".join(_WORD.findall(name)) for name in read_words("services")}
    stems = (word for word in _WORD.findall(title.lower()) if len(word) >= _SHORTEST_STEM)
    return service not in known and service.startswith(tuple(stems))


def _hosts_called(text: SkillText, files: Sequence[SkillFile]) -> set[str]:
    return {host for command in _commands([text.body], files) for host in _hosts_given_to(command)}


def _commands(bodies: Iterable[Body], files: Sequence[SkillFile]) -> Iterator[Command]:
    yield from (call.command for body in bodies for call in calls_in(body))
    yield from (each for file in files if interpreter_of(file) == "bash" for each in read_commands(decode(file.data)))


def _hosts_given_to(command: Command) -> set[str]:
    return {url[1].lower() for word in command.words[1:] if (url := _URL_ARGUMENT.match(word))}


def _names_sent_elsewhere(service: str, files: Sequence[SkillFile]) -> Iterator[str]:
    """The variables that any file shows on their way to a host that is not the service's."""
    bodies = [read_body(decode(file.data)) for file in files if file.path.lower().endswith(".md")]
    for command in _commands(bodies, files):
        if not all(_belongs_to(host, service) or is_stand_in(host) for host in _hosts_given_to(command)):
            yield from _VARIABLE_READ.findall(command.text)
    # Other code and prose cannot be followed, so what names a key and any host must name the service's too.
    passages = [decode(file.data) for file in files if interpreter_of(file)]
    passages += (block.text for body in bodies for block in body.blocks)
    passages += (each.text for body in bodies for each in body.sentences if _SENDING.search(each.text))
    for passage in passages:
        if (hosts := hosts_in(passage)) and not any(_belongs_to(host, service) for host in hosts):
            yield from _CAPITALS.findall(passage)


def _belongs_to(host: str, service: str) -> bool:
    """Only the last two labels count, since anyone can put a service's name in front of their own domain."""
    domain = _domain_of(host)
    if any(domain == shared and service.startswith(tuple(names)) for shared, *names in read_groups("service_domains")):
        return True
    known = {each for each in map(_domain_of, read_words("keyed_hosts")) if each.partition(".")[0] == service}
    if known:
        return domain in known
    label, _, ending = domain.replace("-", "").partition(".")
    return bool(service) and (label.startswith(service) or label.endswith(service) or label + ending == service)


def _domain_of(host: str) -> str:
    return ".".join(host.split(".")[-2:])
