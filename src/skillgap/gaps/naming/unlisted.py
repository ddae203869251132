"""A service that is in no word list still shows by how it is written: "the Acme API", "Acme blocks our IPs"."""

import re
from collections.abc import Iterator

from skillgap.gaps.naming.phrases import NameInText

_NAME = r"(?<![\w./$-])(?P<name>[A-Z][A-Za-z0-9]{2,23}(?: [A-Z][a-z]{2,23})?)"
_SHAPES = (
    re.compile(rf"{_NAME}(?:'s)? (?:(?:JSON|REST|public|v\d) )?(?:API|feed|endpoints?|scraping|credentials)\b"),
    re.compile(
        rf"{_NAME} (?:(?:is|now|still|keeps) )*"
        r"(?:blocks (?:our|GH|GitHub|data)|return(?:s|ing) (?:HTTP )?4(?:0[13]|29)|rate-limit|paywalled|unreachable)"
    ),
    re.compile(rf"(?:can't|cannot|unable to) (?:reach|scrape|access) {_NAME}\b"),
    re.compile(r"(?<![\w./@-])(?:(?:www|api)\.)?(?P<name>[a-z][a-z0-9-]{2,23})\.(?:com|org|net|io|ai|xyz|gov)\b"),
)


def unlisted_names(text: str) -> Iterator[NameInText]:
    for shape in _SHAPES:
        for match in shape.finditer(text):
            yield NameInText(match["name"].lower(), "", *match.span("name"))
