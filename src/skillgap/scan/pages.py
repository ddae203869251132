"""Which of a script's hosts the pages of its skill do not name."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from skillgap.model.skills import SkillFile
from skillgap.scan import network
from skillgap.scan.scanned_text import PROSE_SUFFIXES, ScannedText
from skillgap.skill.hosts import registered_domain

_HOST = re.compile(
    r"""(?://|@|\b(?:nc|ncat|netcat) (?:-\S{1,40}+ ){0,8}|ftp\(["'])((?:[a-z\d-]{1,63}\.){1,6}[a-z\d]{1,24})"""
)
_WORDS_OF_AN_UPLOAD = ("post", "put", "curl", "wget", "sendbeacon", "nc", "ncat", "netcat", "mail", "ssh", "storbinary")
_BYTES_SEARCHED_PER_STEP = 20_000
_MOST_STEPS_FOR_HOSTS = 10_000


class Pages:
    """They are read once for all of a skill's scripts."""

    def __init__(self, files: Sequence[SkillFile]) -> None:
        self._pages = [file.data for file in files if file.path.lower().endswith(PROSE_SUFFIXES)]

    def unnamed_hosts(self, scanned: ScannedText) -> dict[str, int]:
        """Each with its offset."""
        if scanned.is_page or not self._pages or scanned.words.isdisjoint(_WORDS_OF_AN_UPLOAD):
            return {}
        hosts = {host[1]: host.start() for host in _HOST.finditer(scanned.lower) if network.is_host(host[1])}
        letters = self._letters if hosts else b""
        steps = 1 + len(letters) // _BYTES_SEARCHED_PER_STEP
        # A long list of addresses must not use up the budget. The rest of it counts as unnamed.
        searched = list(islice(hosts, _MOST_STEPS_FOR_HOSTS // steps))
        scanned.budget.spend(len(searched) * steps)
        named = {host for host in searched if _service_of(host).encode() in letters}
        return {host: offset for host, offset in hosts.items() if host not in named}

    @cached_property
    def _letters(self) -> bytes:
        return b"".join(self._pages).lower().translate(None, b" -_\0")


def _service_of(host: str) -> str:
    return host if host[-1].isdigit() else registered_domain(host).partition(".")[0].replace("-", "")
