"""What a Markdown file switches on merely by being loaded."""

import re
from collections.abc import Iterator

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.plaintext import with_lines
from skillgap.scan.scanned_text import Hit, ScannedText

_RUNS_ANYTHING = r"(?:(?:ba|z)?sh|python3?|node|npx|perl|ruby|eval|env|sudo|xargs|curl|wget)"
_BROAD_TOOL = rf"(?:^|[\s,])(?:\*|(?:bash|powershell|shell)(?:\((?:{_RUNS_ANYTHING}[: ]?)?:?\*\))?)(?=[\s,]|$)"
_COMMAND_ON_LOAD = re.compile(r"!(?<![^\s]!)`[^`\n]{1,400}`|```!")
# The rule, the key, and what its value must hold.
_FIELDS = (
    ("frontmatter-hooks", "hooks", r"\S"),
    ("frontmatter-tools", "allowed-tools", _BROAD_TOOL),
    ("frontmatter-tools", "allowed_tools", _BROAD_TOOL),
    ("frontmatter-permissions", "permissionMode", "bypass|acceptEdits|auto"),
    ("frontmatter-servers", "mcpServers", "command:|url:"),
)


def hits_on_loading(scanned: ScannedText) -> Iterator[Hit]:
    if scanned.path.lower().endswith("skill.md"):
        yield from (scanned.hit("command-on-load", match.start()) for match in _COMMAND_ON_LOAD.finditer(scanned.lower))
    # Parsing is slow, so it waits until a key's word is seen.
    fields = [field for field in _FIELDS if scanned.may_hold(field[1].lower())]
    if not fields or not scanned.lower.lstrip().startswith("---"):
        return
    try:
        document = parse_document(scanned.raw, scanned.path)
    except InputError:
        # Frontmatter that cannot be read here may still be read by the agent.
        for rule, key, _ in fields:
            yield from (Hit(rule, line) for line, _ in with_lines(re.compile(rf"(?im)^{key} ?:"), scanned.raw))
        return
    for rule, key, value in fields:
        if re.search(value, document.text(key), re.IGNORECASE):
            yield Hit(rule, min(document.lines_of(key), default=1), f"{key}: {document.text(key)}")
