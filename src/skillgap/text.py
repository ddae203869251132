"""Keeps text from catalogs and users inert wherever it is shown."""

import os
import re
import unicodedata
from collections.abc import Sequence

_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_NOT_PLAIN_ASCII = re.compile(r"[^\n\t -~]")
_WORKFLOW_COMMAND = re.compile(r"^(\s*):(?=:)", re.MULTILINE)
_URL_CREDENTIALS = re.compile(r"(?<=://)[^/\s@]+@")
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSWORD|WEBHOOK|API_KEY|ADVISOR_KEY")
_SHORTEST_SECRET = 8
_ITEMS_SHOWN = 8
_MARKDOWN_PUNCTUATION = re.compile(r"[\\*_\[\]|~&$]|^[-+=]")
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)])")
_ISSUE_REFERENCE = re.compile(r"#(?=\d)|(?<=\bGH)-(?=\d)", re.IGNORECASE)
# Chat clients link any bare domain. The endings of common files are spared, so that messages can name them.
_LINKABLE = re.compile(
    r"(?<=\bwww)\.|(?<=\w)\.(?!(?:md|json|ya?ml|txt|lock|log|[jt]s)\b)(?=[^\W\d_]{2})", re.IGNORECASE
)
_LOOKALIKES = str.maketrans("@#<>`*", "\uff20\uff03\u2039\u203a'\u2217")


def strip_colours(text: str) -> str:
    return _ESCAPE_SEQUENCE.sub("", text)


def printable(text: str) -> str:
    """Drop escape sequences and every control or invisible character but newline and tab."""
    return _NOT_PLAIN_ASCII.sub(_visible, strip_colours(text))


def _visible(match: re.Match[str]) -> str:
    character = match[0]
    if character in "\x0b\x0c\x85\u2028\u2029":
        return " "
    return "" if unicodedata.category(character) in ("Cc", "Cf", "Cs") else character


def one_line(text: str, limit: int | None = None) -> str:
    """Printable text on one line, cut to `limit` characters with an ellipsis."""
    line = " ".join(printable(text.replace("\r", " ")).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def some(items: Sequence[str]) -> str:
    """The first few on one line, and how many more there are."""
    more = len(items) - _ITEMS_SHOWN
    return ", ".join(one_line(item, 400) for item in items[:_ITEMS_SHOWN]) + (f" and {more} more" if more > 0 else "")


def redact(text: str) -> str:
    """Hide credentials in URLs, and the value of every secret in the environment."""
    for name in os.environ:
        if _SECRET_NAME.search(name) and len(value := os.environ[name].strip()) >= _SHORTEST_SECRET:
            text = text.replace(value, "***")
    return _URL_CREDENTIALS.sub("***@", text)


def for_terminal(text: str) -> str:
    """Text that neither a terminal nor an Actions runner takes as a command, with secrets hidden."""
    return _WORKFLOW_COMMAND.sub(r"\1: ", redact(printable(text))).replace("##[", "## [")


def _without_references(text: str, limit: int | None) -> str:
    """No URL or issue number, which a squash merge would bring to life even from a code span."""
    line = one_line(redact(text), limit).replace("://", "[:]//")
    return _ISSUE_REFERENCE.sub(lambda match: "\uff03" if match[0] == "#" else "\u2011", line)


def defang(text: str, limit: int | None = None) -> str:
    """One line that holds no mention, link, issue reference, tag or emphasis in any renderer.

    For places whose markup we cannot know or escape: chat scripts, commit messages, the agent's log.
    """
    line = _without_references(text, limit).translate(_LOOKALIKES)
    return _LINKABLE.sub("[.]", line).replace("](", "] (")


def markdown_text(text: str, limit: int | None = None) -> str:
    """One line of GitHub Markdown that shows as plain words, also in a table cell."""
    return _LIST_NUMBER.sub(r"\1\\", _MARKDOWN_PUNCTUATION.sub(r"\\\g<0>", defang(text, limit)))


def markdown_code(text: str, limit: int | None = None) -> str:
    """An inline code span that the text cannot close. Nothing in one is linked or mentioned."""
    return "`" + (_without_references(text, limit).replace("`", "'").replace("|", "\u2223") or " ") + "`"
