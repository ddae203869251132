"""Whether a danger is only quoted, as a bad example or a pattern to look for, and so cannot happen."""

from collections.abc import Callable, Sequence

from skillgap.model import SkillFile
from skillgap.scan.quoting.pages import PageQuotes
from skillgap.scan.quoting.scripts import ScriptQuotes
from skillgap.scan.scanned_text import ScannedText

_LONGEST_TEXT = 300_000
_STEPS_FOR_A_LINE = 100


class Quotes:
    """What one file of a skill only quotes. In doubt, a danger counts as real."""

    def __init__(self, scanned: ScannedText, files: Sequence[SkillFile]) -> None:
        self._scanned = scanned
        self._reader = PageQuotes(scanned, files) if scanned.is_page else ScriptQuotes(scanned, files)

    def cover(self, line: int, is_dangerous: Callable[[str], bool], is_command: bool) -> bool:
        """Whether all the danger of a line is quoted. `is_dangerous` tells whether a part of the file holds any.

        A command does harm when it is run. Other dangers are words, which do harm when the agent reads them.
        """
        if len(self._scanned.raw) > _LONGEST_TEXT:
            return False
        self._scanned.budget.spend(_STEPS_FOR_A_LINE)
        return self._reader.cover(line - 1, is_dangerous, is_command)
