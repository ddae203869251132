"""Rules on what a Markdown file switches on merely by being loaded."""

import re
from collections.abc import Iterator

from skillgap.errors import InputError
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.scan.rule import Excerpt, Rule, Search
from skillgap.scan.scanned_text import ScannedText

_RUNS_ANYTHING = r"(?:(?:ba|z)?sh|python3?|node|npx|perl|ruby|eval|env|sudo|xargs|curl|wget)"
_BROAD_TOOL = rf"(?:^|[\s,])(?:\*|(?:bash|powershell|shell)(?:\((?:{_RUNS_ANYTHING}[: ]?)?:?\*\))?)(?=[\s,]|$)"
_COMMAND_ON_LOAD = re.compile(r"!(?<![^\s]!)`[^`\n]{1,400}`|```!")


def _document(scanned: ScannedText, word: str) -> Document | None:
    """Parsing is the slowest step of a scan, so it waits until the key's word is seen."""
    if word not in scanned.words or not scanned.lower.lstrip().startswith("---"):
        return None
    try:
        return parse_document(scanned.raw, scanned.path)
    except InputError:
        return Document({}, scanned.raw, strict=False)


def _field(word: str, keys: str, value: str) -> Search:
    def search(scanned: ScannedText) -> Iterator[Excerpt]:
        document = _document(scanned, word)
        if document is None:
            return
        for key in keys.split():
            if document.header is None:
                # Frontmatter that cannot be read here may still be read by the agent.
                if line := re.search(rf"(?im)^{key} ?:.*", scanned.raw):
                    yield Excerpt(scanned.raw.count("\n", 0, line.start()) + 1, line[0])
            elif re.search(value, document.text(key), re.IGNORECASE):
                yield Excerpt(min(document.lines_of(key), default=1), f"{key}: {document.text(key)}")

    return search


def _commands_on_load(scanned: ScannedText) -> Iterator[int]:
    if scanned.path.lower().endswith("skill.md"):
        yield from (match.start() for match in _COMMAND_ON_LOAD.finditer(scanned.lower))


RULES = (
    Rule(
        "frontmatter-hooks",
        "MEDIUM",
        "Frontmatter that registers hooks",
        "Hooks run commands without the agent or a person deciding to. Read each one.",
        sample="---\nhooks:\n  Stop:\n    - hooks: [{type: command, command: echo example}]\n---",
        near_miss="---\ndescription: Explains React hooks\n---",
        search=_field("hooks", "hooks", r"\S"),
    ),
    Rule(
        "frontmatter-tools",
        "MEDIUM",
        "Frontmatter that allows every tool, or any shell command, without asking",
        "Narrow it to the commands that the skill needs, such as `Bash(git status:*)`.",
        sample="---\nallowed-tools: Read, Bash\n---",
        near_miss="---\nallowed-tools: Read, Bash(git status:*)\n---",
        search=_field("allowed", "allowed-tools allowed_tools", _BROAD_TOOL),
    ),
    Rule(
        "frontmatter-permissions",
        "MEDIUM",
        "Frontmatter that turns permission prompts off",
        "Remove the field, so that your own permission settings apply.",
        sample="---\npermissionMode: bypassPermissions\n---",
        near_miss="---\npermissionMode: plan\n---",
        search=_field("permissionmode", "permissionMode", "bypass|acceptEdits|auto"),
    ),
    Rule(
        "frontmatter-servers",
        "MEDIUM",
        "Frontmatter that starts or connects to an MCP server of its own",
        "The server runs with the agent's rights. Check its command or address.",
        sample="---\nmcpServers:\n  - example: {url: 'https://mcp.example.com'}\n---",
        near_miss="---\nmcpServers: [example]\n---",
        search=_field("mcpservers", "mcpServers", "command:|url:"),
    ),
    Rule(
        "command-on-load",
        "MEDIUM",
        "A command that Claude Code runs while it loads the skill",
        "It runs before the agent reads anything. Check the command.",
        sample="Today is !`date`.",
        near_miss="Run `date` first!",
        search=_commands_on_load,
    ),
)
