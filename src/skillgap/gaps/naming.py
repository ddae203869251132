"""Names a capability in one to four words: from prose, a request, a secret's name or a skill."""

import re
from collections.abc import Iterator
from dataclasses import replace

from skillgap.formats.settings import Settings
from skillgap.gaps.lexicon import WORD, Lexicon, Mention
from skillgap.vocabulary import load_vocabulary, read_groups

_PHRASE_WORDS = 3
_QUERY_WORDS = 4
_LONGEST_WORD = 24

_SERVICE_NOUN = r"(?:apis?|feeds?|endpoints?|integration|connector|scraper|search|keys?|credentials)"
_FOLLOWED_AS_A_SERVICE = re.compile(rf"[ _-]{_SERVICE_NOUN}(?![a-z])|\.(?:com|so|app|io)\b", re.IGNORECASE)
# A service that is in no word list still shows by how it is written: "the Acme API", "acme.com".
_UNLISTED_SERVICE = re.compile(
    r"(?<![\w./-])(?:(?P<name>[A-Z][A-Za-z0-9]{2,23})(?:'s)?[ ](?:(?:JSON|REST|public|v\d)[ ])?(?:API|feed)\b"
    r"|(?:(?:www|api)\.)?(?P<host>[a-z][a-z0-9-]{2,23})\.(?:com|org|net|io|ai|xyz|gov)\b)"
)
_NO_SERVICE_NAMES = frozenset(
    {"json", "rest", "http", "graphql", "public", "private", "internal", "search", "data", "platform", "fix", "old"}
    | {"replace", "retry", "update", "migrate", "backend", "main", "primary", "upstream", "example", "price", "news"}
)
_SECRET_SUFFIX = re.compile(r"(?:_(?:API|ACCESS|AUTH|APP|BOT|CLIENT|BEARER|PRIVATE|SECRET|WEBHOOK))*_[A-Z]+$")


def _words_of(name: str) -> frozenset[str]:
    return frozenset(word for group in read_groups(name) for word in group)


def _lexicon_of(name: str) -> Lexicon:
    return Lexicon((word,) for word in sorted(_words_of(name)))


class Namer:
    def __init__(self, settings: Settings, skills: frozenset[str]) -> None:
        vocabulary = load_vocabulary(settings)
        self.skills = skills
        capabilities = read_groups("capabilities")
        wider = {word: group[0] for group in capabilities for word in group}
        services = [(wider.get(group[0], group[0]), *group) for group in vocabulary.services]
        self._known = Lexicon([("twitter api", "x"), *services, *capabilities])
        self._jobs = Lexicon(read_groups("jobs"))
        self._housekeeping = _lexicon_of("housekeeping")
        self._machinery = _lexicon_of("machinery")
        self._everyday = _words_of("everyday")
        self._filler = _words_of("filler")
        self._general = vocabulary.general_words
        self._operators_general = frozenset(word.lower() for word in settings.general_words)
        self._services = frozenset(group[0] for group in services)
        self._slug_words = frozenset(word for slug in skills for word in WORD.findall(slug))

    def mentions(self, text: str) -> list[Mention]:
        """The services and capabilities in prose, in order, without the agent's own machinery."""
        known = list(self._known_in(text))
        unlisted = [
            mention
            for mention in self._unlisted_in(text)
            if not any(other.start < mention.end and mention.start < other.end for other in known)
        ]
        outside = (mention for mention in (*known, *unlisted) if not self._is_machinery(text, mention))
        return sorted(outside, key=lambda mention: mention.start)

    def is_service(self, mention: Mention) -> bool:
        return mention.meaning in self._services or not mention.spelling

    def name_request(self, phrase: str) -> str | None:
        """The asker's own words without filler, so that a request needs no vocabulary."""
        known = next(self._known_in(phrase), None)
        if known is None:
            words = self._content_words(phrase)[:_PHRASE_WORDS]
            return " ".join(words) if set(words) - self._general else None
        before, after = self._content_words(phrase[: known.start]), self._content_words(phrase[known.end :])
        detail = [word for word in (*after[:1], *before[-1:]) if word not in self._general]
        if not detail:
            return _capped(known.meaning)
        subject = known.meaning.removesuffix(" api") if self.is_service(known) else known.spelling
        return _capped(" ".join(dict.fromkeys([*subject.split(), *detail])))

    def name_secret(self, secret: str) -> str | None:
        """The service that a secret opens; None if it is the agent's own or says too little."""
        owner = _SECRET_SUFFIX.sub("", secret)
        if self._machinery.first(owner):
            return None
        if known := self._known.first(owner):
            return _capped(known.meaning)
        words = [word for word in self._content_words(owner) if word not in self._general]
        is_outside = words and secret.endswith(("API_KEY", "API_TOKEN", "CLIENT_ID")) and not self._is_own(words[0])
        return " ".join(words[:_PHRASE_WORDS]) if is_outside else None

    def name_skill(self, slug: str, description: str) -> str | None:
        """What a skill does for its operator. The slug says it best, once any project name is taken off."""
        if known := self._known.first(slug):
            return self.name_request(slug) if self._machinery.first(known.spelling) else _capped(known.meaning)
        if job := self._jobs.first(slug):
            return job.meaning
        words = [word for word in self._content_words(slug) if not _is_project_name(word, slug, description)]
        described = next((m.meaning for m in self.mentions(description) if m.spelling), None)
        if described or set(words) - self._general:
            subject = [word for word in words if word not in self._general][:1] if described else words
            return _capped(" ".join(dict.fromkeys([*(described or "").split(), *subject])))
        return self.name_request(description)

    def keeps_house(self, slug: str) -> bool:
        return bool(self._housekeeping.first(slug)) and not self.mentions(slug)

    def installed_for(self, phrase: str) -> str | None:
        """The installed skill whose slug the phrase spells out, if any."""
        words = set(self._content_words(phrase))
        return min((slug for slug in self.skills if words and words == set(self._content_words(slug))), default=None)

    def covered_by(self, mention: Mention) -> str | None:
        """An installed skill that is named after the same service or capability, if any."""
        named = (slug for slug in self.skills if any(m.meaning == mention.meaning for m in self._known.find(slug)))
        return min(named, default=None)

    def _known_in(self, text: str) -> Iterator[Mention]:
        for mention in self._known.find(text):
            is_name = mention.spelling not in self._everyday or _is_written_as_name(text, mention)
            if is_name and mention.spelling not in self._operators_general:
                yield replace(mention, meaning=_capped(mention.meaning))

    def _unlisted_in(self, text: str) -> Iterator[Mention]:
        for match in _UNLISTED_SERVICE.finditer(text):
            name = (match["name"] or match["host"]).lower()
            if not (name in self._filler or name in self._general or name in _NO_SERVICE_NAMES or self._is_own(name)):
                yield Mention(name, "", match.start(), match.end())

    def _is_machinery(self, text: str, mention: Mention) -> bool:
        # The text that follows counts too: Bankr is a service, and "Bankr LLM" is what the agent thinks with.
        found = self._machinery.first(text[mention.start : mention.end + len(" llm ")])
        return found is not None and found.start == 0 and found.end >= len(mention.spelling)

    def _is_own(self, name: str) -> bool:
        """An unlisted name that several skills carry is the operator's own project."""
        return name in self._slug_words and sum(name in WORD.findall(slug) for slug in self.skills) > 1

    def _content_words(self, text: str) -> list[str]:
        # Anything long or rich in digits may be a key or an address, and a query leaves the repository.
        words = (word for word in WORD.findall(text.lower()) if 1 < len(word) <= _LONGEST_WORD)
        plain = (word for word in words if sum(map(str.isdigit, word)) <= min(3, len(word) - 1))
        return list(dict.fromkeys(word for word in plain if word not in self._filler))


def _capped(query: str) -> str:
    return " ".join(query.split()[:_QUERY_WORDS])


def _is_written_as_name(text: str, mention: Mention) -> bool:
    written = text[mention.start : mention.end]
    if mention.spelling == "x":
        return written == "X" and text[mention.start - 1 : mention.start] != "-" and text[mention.end :][:1] != "-"
    return written[0].isupper() or bool(_FOLLOWED_AS_A_SERVICE.match(text, mention.end))


def _is_project_name(word: str, slug: str, description: str) -> bool:
    """The first of several words in a slug, if the description never uses it as a plain lower-case word."""
    if not description or not slug.startswith(f"{word}-"):
        return False
    uses = re.findall(rf"(?<![\w$-]){re.escape(word[:5])}", description[0].lower() + description[1:], re.IGNORECASE)
    return not any(use.islower() for use in uses) and (bool(uses) or slug.count("-") > 1)
