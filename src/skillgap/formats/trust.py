"""The operator's list of sources that may be installed without asking."""

from dataclasses import dataclass

from skillgap.formats.plaintext import refuse_conflict_markers


@dataclass(frozen=True)
class TrustList:
    entries: frozenset[str] = frozenset()

    def __contains__(self, source: str) -> bool:
        """By its whole name, or by its owner if it is `owner/repo`."""
        name = source.lower()
        return name in self.entries or (name.count("/") == 1 and name.partition("/")[0] in self.entries)


def parse_trust_list(text: str, label: str) -> TrustList:
    refuse_conflict_markers(text, label)
    lines = ("".join(line.partition("#")[0].split()).lower().rstrip("/") for line in text.split("\n"))
    return TrustList(frozenset(filter(None, lines)))
