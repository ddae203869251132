"""Whether a skill operates the tools that it shows, or teaches them."""

import re

from skillgap.formats.frontmatter import Document
from skillgap.judge.needs.outline import Outline
from skillgap.judge.needs.shell import SHELL_LANGUAGES

_TEACHING = re.compile(
    r"\b(?:patterns|best[ -]practices|guidelines|conventions|principles|fundamentals|strategy|strategies|scaffold\w*"
    r"|boilerplate|advice|when the user wants (?:help|to (?:plan|create|write|optimize|improve)))\b"
    r"|\A(?:master|implement|design|build|write|learn)\b"
)
_NOT_SOURCE_CODE = SHELL_LANGUAGES | {"", "text", "txt", "json", "markdown", "md", "http", "powershell"}


def teaches(document: Document, outline: Outline) -> bool:
    if _TEACHING.search(document.text("description").lower()) or _TEACHING.search(document.text("name").lower()):
        return True
    source = sum(block.text.count("\n") for block in outline.blocks if block.language not in _NOT_SOURCE_CODE)
    shell = sum(block.text.count("\n") for block in outline.blocks if block.language in SHELL_LANGUAGES)
    return source > 40 and source > 3 * shell
