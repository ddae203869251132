"""The keys that a skill's requests send, and the requests that should send one and do not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from skillgap.judge.needs.body import MAX_SENTENCE, Body, CodeBlock
from skillgap.judge.needs.clue import SOME_KEY, Clue, Strength
from skillgap.judge.needs.hosts import hosts_in, keyed_hosts_in
from skillgap.judge.needs.secrets import JOB_TOKEN_NAMES, is_placeholder, secrets_in
from skillgap.judge.needs.wording import forbids, strength_of_code, strength_of_sentence

_MAX_SECRETS_IN_A_LINE = 8

_KEY_HEADER = re.compile(
    r"""authorization["']?: ?["'`]?(?:bearer|basic|token|key)|\bx-[\w-]{0,30}key["']?:|\bapi-?key["']?: """,
    re.IGNORECASE,
)
# Whatever it is called, a variable in one of these places holds a secret.
_SENT_AS_A_KEY = re.compile(
    r"""(?:[Aa]uthorization: (?:[\w-]{1,20} )?|\bcurl .{0,200}?(?:-u|--user) ["']?)"""
    r"""\$\{?([A-Z][A-Z0-9]*+_[A-Z0-9_]++)\}?+(?!:)"""
)
# The output of a command, or the address of a coin, is nothing that an operator sets.
_OWN_VARIABLE = re.compile(r'\b([A-Z][A-Z0-9_]*+)="?(?:\$\(|0x[0-9a-fA-F]{40}\b)')
_ANY_ASSIGNMENT = re.compile(r"^[ \t]*+([A-Z][A-Z0-9_]*+)=", re.MULTILINE)
_REQUEST = re.compile(r"\b(?:curl|wget|(?:web)?fetch|get|post|call|request)\b")


def clues_to_keys(body: Body) -> Iterator[Clue]:
    code = "\n".join(block.text for block in body.blocks)
    computed = {*_OWN_VARIABLE.findall(code), *_ANY_ASSIGNMENT.findall(code)}
    clues = [clue for block in body.blocks for clue in _keys_in_block(block, computed)]
    # Examples in two languages may call one key `KILN_API_KEY` and `KILN_KEY`.
    spellings: dict[str, dict[str, None]] = {}
    for clue in clues:
        spellings.setdefault(_short_spelling(clue.name), {})[clue.name] = None
    for clue in clues:
        names = tuple(spellings[_short_spelling(clue.name)])
        yield replace(clue, alternatives=names) if len(names) > 1 else clue


def _short_spelling(name: str) -> str:
    return re.sub(r"_API_?KEY\Z", "_KEY", name)


def _keys_in_block(block: CodeBlock, computed: set[str]) -> Iterator[Clue]:
    remark = ""
    own = set(_OWN_VARIABLE.findall(block.text))
    only_calls_github = "api.github.com" in block.text and hosts_in(block.text) == {"api.github.com"}
    for line, text in enumerate(block.text.split("\n"), block.line):
        remark = text[:MAX_SENTENCE] if text.lstrip().startswith("#") else remark if text.strip() else ""
        names = [name for name in secrets_in(text) if name not in own]
        names = names or [name for name in _SENT_AS_A_KEY.findall(text[:MAX_SENTENCE]) if name not in computed]
        named = [name for name in names if not is_placeholder(name)]
        unnamed = not (named or only_calls_github) and (names or (":" in text and _KEY_HEADER.search(text)))
        # `${{ }}` belongs to a workflow that the skill writes for someone else.
        if not (named or unnamed) or "${{" in text:
            continue
        strength = strength_of_code(block.surroundings, f"{remark} {text.partition(' #')[2][:MAX_SENTENCE]}")
        for name in named[:_MAX_SECRETS_IN_A_LINE]:
            yield Clue("env", name, _strength_of_variable(name, text, strength), line)
        if unnamed:
            yield Clue("login", SOME_KEY, strength, line)


def _strength_of_variable(name: str, text: str, of_the_line: Strength) -> Strength:
    if f"{name}:+-" in text:
        # `${KEY:+-H ...}` adds the header only if the key is set.
        return Strength.WAIVED
    return of_the_line.for_all_that_follows() if f"export {name}=" in text else of_the_line


def clues_in_keyless_calls(body: Body, other_clues: Sequence[Clue]) -> Iterator[Clue]:
    """Some skills are written for a platform that adds the key on the way. Anywhere else, their requests fail."""
    if any(clue.kind == "env" and clue.name not in JOB_TOKEN_NAMES for clue in other_clues):
        return
    for block in body.blocks:
        for line, text in enumerate(block.text.split("\n"), block.line):
            for host in keyed_hosts_in(text):
                yield Clue("login", host, strength_of_code(block.surroundings).for_all_that_follows(), line)
    for sentence in body.sentences:
        text = sentence.text.lower()
        for host in keyed_hosts_in(text):
            strength = strength_of_sentence(text, text.index(host), sentence.surroundings)
            if strength is Strength.MENTIONED and _REQUEST.search(text) and not forbids(text):
                strength = Strength.USED
            yield Clue("login", host, strength.for_all_that_follows(), sentence.line)
