"""The code that a page holds or tells the agent to run, and what its frontmatter starts."""

import re
from collections.abc import Iterator

from skillgap.formats.frontmatter import Document
from skillgap.formats.markdown import Block
from skillgap.formats.plaintext import with_lines
from skillgap.formats.sentences import is_denied
from skillgap.model.skills import SKILL_FILE
from skillgap.skill.hosts import hosts_in_code
from skillgap.skill.settings import read_settings
from skillgap.skill.shell import looks_like_a_call
from skillgap.skill.values import COMMENT_LINE, LANGUAGES, NO_PARSER, Code, Fact, Found

_OTHER_SHELLS = ("powershell", "pwsh", "ps1", "cmd", "bat", "fish")
_MAY_BE_SHELL = ("", "text", "txt", "plaintext", *_OTHER_SHELLS)
_SPAN = re.compile(r"(?P<at_load>(?<!\S)!)?(?P<ticks>`++)(?P<code>[^`]++)(?P=ticks)")
_TOLD_TO_RUN = re.compile(r"(?i)\b(?:runs?|running|execut(?:es?|ing))(?: (?:the|this) command)?[:*]* \Z")
_JOINS = (" or ", ", or ", " nor ")
_BARE_HOST = re.compile(r"(?<![\w./@-])(?:api|www)(?:\.[a-z0-9-]{1,63}+){2,8}")


def read_page(page: Document, blocks: tuple[Block, ...], path: str) -> Iterator[Found]:
    # Claude Code runs the hooks and the "!" commands of a skill, and of a plugin's commands and agents.
    is_live = path == SKILL_FILE or path.startswith(("commands/", "agents/", "skills/"))
    header = Code(page.header or "", "data", path, page.header_line)
    keys = ("hooks", "mcpServers", "allowed-tools", *["tools"] * (path != SKILL_FILE))
    yield from read_settings({key: page.get(key) for key in keys}, header, is_live)
    for above, block in zip((None, *blocks), blocks, strict=False):
        if block.kind == "code":
            language = "" if block.language in _MAY_BE_SHELL else LANGUAGES.get(block.language, "other")
            is_one_line = not block.language and "\n" not in block.text.strip()
            if is_one_line and above and above.kind != "code" and _TOLD_TO_RUN.search(f"{above.text[-30:]} "):
                language = "shell"
            yield (code := Code(block.text, language, path, block.line))
            if block.language in _OTHER_SHELLS or LANGUAGES.get(block.language) == "other":
                yield code.unread(NO_PARSER, block.line, COMMENT_LINE.sub("", block.text))
            if is_live and block.language == "!":
                yield Fact("hook", f"on loading: {block.text}", path, block.line)
        else:
            yield from _in_prose(block, path, is_live)


def _in_prose(block: Block, path: str, is_live: bool) -> Iterator[Found]:
    for line, name in with_lines(_BARE_HOST, block.text):
        hosts = (host for _, host in hosts_in_code(f'"{name[0]}"'))
        yield from (Fact("host", host, path, block.line + line - 1, host.startswith("www.")) for host in hosts)
    start = end = 0
    for line, span in with_lines(_SPAN, block.text) if "`" in block.text else ():
        text, line = span["code"].replace("\n", " ").strip(), block.line + line - 1
        # What is said before "`a` or `b`" holds for both.
        start, end = start if end and block.text[end : span.start()] in _JOINS else span.start(), span.end()
        if is_live and span["at_load"]:
            yield from (Fact("hook", f"on loading: {text}", path, line), Code(text, "shell", path, line))
        elif " " in text and _TOLD_TO_RUN.search(block.text, max(0, span.start() - 30), span.start()):
            yield from [] if is_denied(block.text, start, 1) else [Code(text, "shell", path, line)]
        elif text and looks_like_a_call(tuple(text.split())) and not is_denied(block.text, start, 2):
            yield Code(text, "", path, line)
