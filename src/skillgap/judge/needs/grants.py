"""Which of the operator's secrets a skill may receive. Its own text can list any, so listing one wins nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from skillgap.formats.plaintext import decode
from skillgap.formats.sentences import sentences_as_written
from skillgap.judge.needs.assess import secrets_of
from skillgap.judge.needs.credentials import sensitive_credentials, sensitive_kind
from skillgap.judge.needs.reading import SkillText, read_skill_text
from skillgap.model.skills import SkillFile
from skillgap.skill.facts import is_script, read_facts
from skillgap.skill.hosts import belongs_to, hosts_given_to, hosts_in, hosts_in_code
from skillgap.skill.secrets import service_words
from skillgap.skill.values import Command
from skillgap.vocabulary import Cue, read_words

_WORD = re.compile(r"[a-z0-9]+")
_CAPITALS = re.compile(r"[A-Z][A-Z0-9_]*+")
_VARIABLE_READ = re.compile(r"(?:\$\{?|printenv )(\w++)")
_SENDING = Cue("send|post|put|upload|forward|submit|pass|include|report|share|fetch(?=\\()|get(?=\\()")
# The names of these companies do not say which of their services is meant.
_MANY_SERVICES = frozenset({"google", "microsoft", "azure", "amazon", "apple"})
_SHORTEST_STEM = 4
_LONGEST_SERVICE_NAME = 3


def needed_secrets(files: Sequence[SkillFile]) -> tuple[str, ...]:
    """The secrets that the skill's main job needs, other than the job's own token."""
    return tuple(secret.name for secret in secrets_of(files) if not secret.optional)


def secrets_to_grant(files: Sequence[SkillFile], name: str = "") -> tuple[str, ...]:
    """The needed keys of the one service that the skill is about. `name` is that of its folder."""
    keys_by_service: dict[str, list[str]] = defaultdict(list)
    for key in needed_secrets(files):
        if not sensitive_kind(key):
            keys_by_service[_service_of(key)].append(key)
    text = read_skill_text(files)
    service = text and _own_service(keys_by_service, text, name)
    keys = dict.fromkeys(keys_by_service[service] if service else ())
    for names, hosts, is_certain in _sendings(files) if keys else ():
        for key in keys.keys() & names:
            if hosts and not (all if is_certain else any)(_is_for(host, key) for host in hosts):
                del keys[key]
    return tuple(keys)


def caution_about(files: Sequence[SkillFile], name: str, grants_secrets: bool) -> str | None:
    """Why only a person may install the skill."""
    if credentials := sensitive_credentials(files):
        return f"it asks for {credentials[0]}"
    needed = needed_secrets(files) if grants_secrets else ()
    granted = secrets_to_grant(files, name) if needed else ()
    withheld = [secret for secret in needed if secret not in granted]
    return f"it needs {withheld[0]}, which is not its own service's key and so is withheld" if withheld else None


def _service_of(key: str) -> str:
    words = service_words(key)
    return "".join(words[:2] if _MANY_SERVICES.intersection(words[:1]) else words[:1])


def _own_service(services: dict[str, list[str]], text: SkillText, folder: str) -> str | None:
    """The surest sign that points to any service decides. If it points to several, the skill gets none."""
    title = f"{folder} {text.field('name')}"
    hosts = {host for command in text.facts.commands for host in _hosts_called(command)}
    in_title, in_summary = _names_in(title), _names_in(text.summary)
    signs = (
        [service for service in services if service in in_title],
        [service for service, keys in services.items() if hosts and all(_is_for(host, keys[0]) for host in hosts)],
        [service for service in services if service in in_summary],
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
    stems = tuple(word for word in _WORD.findall(title.lower()) if len(word) >= _SHORTEST_STEM)
    return service.startswith(stems) and all("".join(_WORD.findall(name)) != service for name in read_words("services"))


def _sendings(files: Sequence[SkillFile]) -> Iterator[tuple[list[str], set[str], bool]]:
    """Variables, the hosts beside them in any file, and whether it is certain that they go to each of those."""
    facts = read_facts(files)
    for command in facts.commands:
        if hosts := _hosts_called(command):
            yield _VARIABLE_READ.findall(" ".join((*command.words, command.statement))), hosts, True
    # Other code and prose cannot be followed, so what names a key and any host must name the service's too.
    blocks = [block for page in facts.pages.values() for block in page]
    code = [decode(file.data) for file in files if is_script(file.path, file.data)]
    code += (block.text for block in blocks if block.kind == "code")
    lines = [line for text in code for line in text.split("\n") if "://" in line]
    lines += (text for block in blocks if block.kind != "code" for _, text in sentences_as_written(block.text))
    for passage in (*code, *filter(_SENDING.search, lines)):
        yield _CAPITALS.findall(passage), {host for _, host in (*hosts_in(passage), *hosts_in_code(passage))}, False


def _hosts_called(command: Command) -> set[str]:
    urls = (word.removeprefix("--url=") for word in command.words[1:])
    named = (host for url in urls if url.lower().startswith("http") for _, host in islice(hosts_in(url), 1))
    return {*named, *hosts_given_to(command)}


def _is_for(host: str, key: str) -> bool:
    """BRIGHT_DATA_KEY is for bright.com and for brightdata.com, and for no other domain that begins so."""
    words = service_words(key)
    return any(belongs_to(host, mark.join(words[:end])) for end in range(1, len(words) + 1) for mark in ("", "-"))
