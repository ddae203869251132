"""Names a capability in one to four words: from prose, a request, a secret's name or a skill."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from skillgap.formats.markdown import WORD
from skillgap.formats.settings import Settings
from skillgap.gaps.wording.signs import is_meant, owner_of, secrets_named_in
from skillgap.vocabulary import Group, holds_any, load_vocabulary, read_groups, read_words

_PHRASE_WORDS = 3
_QUERY_WORDS = 4
_LEAD_WORDS = 8
_LONGEST_WORD = 24
_SHORTEST_LABEL = 3

# A service that is in no word list still shows by how it is written: "the Acme API", "Acme blocks our IPs".
_NAME = r"(?<![\w./$-])([A-Z][A-Za-z0-9]{2,23}(?: [A-Z][a-z]{2,23})?)"
_UNLISTED = (
    rf"{_NAME}(?:'s)? (?:(?:JSON|REST|public|v\d) )?(?:API|feed|endpoints?|scraping|credentials)\b",
    rf"{_NAME} (?:(?:is|now|still|keeps) )*"
    r"(?:blocks (?:our|GH|GitHub|data)|return(?:s|ing) (?:HTTP )?4(?:0[13]|29)|rate-limit|paywalled|unreachable)",
    rf"(?:can't|cannot|unable to) (?:reach|scrape|access) {_NAME}\b",
    r"(?<![\w./@-])(?:(?:www|api)\.)?([a-z][a-z0-9-]{2,23})\.(?:com|org|net|io|ai|xyz|gov)\b",
)
_OF_AN_UNLISTED = (
    "api feed endpoint endpoints scraping credentials blocks returns returning rate paywalled unreachable reach scrape "
    "access com org net io ai xyz gov"
)
_SERVICE_NOUN = r"(?:apis?|feeds?|endpoints?|integration|connector|scraper|search|keys?|credentials)"
_FOLLOWED_AS_A_SERVICE = rf"(?i)[ _-]{_SERVICE_NOUN}(?![a-z])|\.(?:com|so|app|io)\b"
_SUBREDDIT = re.compile(r"(?<![\w/])r/(?=\w{3})")
_SLUG = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_END_OF_LEAD = re.compile(r"[—:;(]|\. | - ")
_KEYS_TO_A_SERVICE = ("API_KEY", "API_TOKEN", "ACCESS_TOKEN", "AUTH_TOKEN", "BEARER_TOKEN", "CLIENT_ID", "RPC_URL")


class NameInText(NamedTuple):
    meaning: str
    spelling: str
    """As the word list has it; empty for a name that is in none."""
    start: int
    end: int

    @property
    def is_listed(self) -> bool:
        return bool(self.spelling)


class _PhraseList:
    """Each group is a meaning followed by other spellings of it. A later group wins a spelling from an earlier one."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._phrases = {
            _singular(WORD.findall(spelling)): (_capped(group[0]), spelling) for group in groups for spelling in group
        }
        self._longest: dict[str, int] = {}
        """By a phrase's first word, as it may be written."""
        for words in sorted(filter(None, self._phrases), key=len):
            self._longest[words[0]] = self._longest[f"{words[0]}s"] = len(words)

    def find(self, text: str) -> Iterator[NameInText]:
        """The longest phrase at each place, whatever its letter case, plural or hyphens."""
        words, done = " ".join(WORD.findall(text)).lower().split(), 0
        for first in [index for index, word in enumerate(words) if word in self._longest]:
            for last in reversed(range(first, min(first + self._longest[words[first]], len(words)))):
                known = self._phrases.get(_singular(words[first : last + 1]))
                if known is None or first < done:
                    continue
                start, end = _spans(text)[first][0], _spans(text)[last][1]
                # `dev.to` is not "dev to".
                if "." not in known[1] or text[start:end].lower() == known[1]:
                    yield NameInText(*known, start, end)
                    done = last + 1

    def first(self, text: str) -> NameInText | None:
        return next(self.find(text), None)


@cache
def _list(name: str) -> _PhraseList:
    return _PhraseList(read_groups(name))


@lru_cache(maxsize=1)
def _spans(text: str) -> list[tuple[int, int]]:
    return [word.span() for word in WORD.finditer(text)]


def _singular(words: list[str]) -> tuple[str, ...]:
    # Short words keep their s, or `aws` and `tts` would match "aw" and "tt".
    return tuple([word.removesuffix("s") if len(word) > 3 else word for word in words])


class Namer:
    """Holds the word lists, together with the slugs of the installed skills."""

    def __init__(self, settings: Settings, skills: frozenset[str], is_idle: Callable[[str], bool]) -> None:
        self._skills, self.is_idle = skills, is_idle
        vocabulary, capabilities = load_vocabulary(settings), read_groups("capabilities")
        wider = {word: group[0] for group in capabilities for word in group}
        services = [(wider.get(group[0], group[0]), *group) for group in vocabulary.services]
        self.services = frozenset(group[0] for group in services)
        # A lone X would mislead matching, so it is not among the spellings in services.txt.
        self._known = _PhraseList([("twitter api", "x"), *services, *capabilities])
        self._general = vocabulary.general_words
        self._operators_general = frozenset(word.lower() for word in settings.general_words)
        self._no_names = read_words("filler") | self._general | read_words("no_names")
        prefixes = Counter(slug.partition("-")[0] for slug in skills)
        # An unlisted name that starts several slugs is the operator's own project.
        self._own_names = frozenset(prefix for prefix, count in prefixes.items() if count > 1)
        self.mentions = lru_cache(maxsize=1)(self._mentions)

    def _mentions(self, text: str) -> list[NameInText]:
        """The services and capabilities in prose, in order, without the agent's own machinery."""
        known = list(self._known_in(text))
        outside = (mention for mention in (*known, *self._unlisted_in(text, known)) if not _is_machinery(text, mention))
        return sorted(outside, key=lambda mention: mention.start)

    def names(self, text: str, query: str) -> bool:
        """Whether the text names what a query stands for, in any spelling."""
        names = (name for phrases in (self._known, _list("jobs")) for name in phrases.find(text))
        return query.split()[0] in text.lower() or any(name.meaning == query for name in names)

    def is_service(self, mention: NameInText) -> bool:
        return mention.meaning in self.services or not mention.is_listed

    def is_specific(self, word: str) -> bool:
        return word not in read_words("filler") and self._general.isdisjoint((word, word.removesuffix("s")))

    def is_listed(self, query: str) -> bool:
        """Whether a word list knows the query's subject."""
        return any(phrases.first(query) for phrases in (self._known, _list("upkeep"), _list("jobs")))

    def name_request(self, phrase: str) -> str | None:
        """The asker's own words without filler, so that a request needs no vocabulary."""
        phrase = " ".join(_without_addresses(phrase))
        known = next(self._known_in(phrase), None)
        if known is None:
            words = _content_words(phrase)[:_PHRASE_WORDS]
            return " ".join(words) if set(words) - self._general else None
        # A candidate must match every word of a query, so only the words that touch the name are added.
        touching = " ".join([*phrase[known.end :].split()[:1], *phrase[: known.start].split()[-1:]])
        detail = list(filter(self.is_specific, _content_words(touching)))
        if not detail:
            return known.meaning
        subject = known.meaning.removesuffix(" api") if self.is_service(known) else known.spelling
        return _capped(" ".join([subject, *detail]))

    def name_source(self, label: str, skill_text: str) -> str | None:
        """The service behind a label in a footer. A short one such as `dex` is looked up in the skill's own text."""
        words = WORD.findall(label.lower())
        if "".join(words) == "websearch":
            return "web search"
        if _list("machinery").first(label):
            return None
        if known := self._known.first(label):
            return known.meaning
        if len(words[0]) < _SHORTEST_LABEL or self._no_names.intersection(words) or _list("housekeeping").first(label):
            return None
        names = filter(None, map(self._known.first, _words_starting(words[0], skill_text)))
        return next((name.meaning for name in names if name.meaning in self.services), None)

    def name_secret(self, secret: str) -> str | None:
        """The service that a secret opens; None if it is the agent's own or says too little."""
        owner = owner_of(secret)
        if _list("machinery").first(owner):
            return None
        if known := self._known.first(owner):
            return known.meaning
        words = [word for word in _content_words(owner) if word not in self._general]
        if not words or words[0] in self._own_names or not secret.endswith(_KEYS_TO_A_SERVICE):
            return None
        return " ".join(words[:_PHRASE_WORDS])

    def name_secrets_in(self, text: str) -> list[str]:
        return [service for secret in secrets_named_in(text) if (service := self.name_secret(secret[0]))]

    def name_skill(self, slug: str, description: str) -> str | None:
        """What a skill does for its operator. The slug says it best, once any project name is taken off."""
        if listed := self.name_slug(slug):
            return listed
        lead = " ".join(_END_OF_LEAD.split(description, maxsplit=1)[0].split()[:_LEAD_WORDS])
        words = _content_words(slug)
        if described := next((mention for mention in self.mentions(lead) if mention.is_listed), None):
            # Where the description repeats the slug, that is the job, and the service is only where it is done.
            is_the_job = len(words) > 1 and set(words) <= set(_content_words(lead)) - self._general
            return _capped(" ".join([described.meaning, *words])) if is_the_job else described.meaning
        if len(words) > 2 and _is_project_name(words[0], description):
            del words[0]
        if set(words) - self._general:
            return " ".join(words[:_PHRASE_WORDS])
        # A slug as bare as `digest` is completed from the list of jobs.
        return min((job for job, *_ in read_groups("jobs") if slug in job.split()), key=len, default=None)

    def name_slug(self, slug: str) -> str | None:
        """What the word lists make of a slug alone."""
        known = self._known.first(slug)
        if known and not _list("machinery").first(known.spelling):
            return known.meaning
        if job := _list("jobs").first(slug):
            return job.meaning
        return _capped(" ".join(_content_words(slug))) if known else None

    def name_plainly(self, text: str) -> str | None:
        """The first words that carry meaning. A compound such as "dry-run" is kept or left out whole."""
        whole = (word for word in _without_addresses(text.lower()) if word in self._skills or not _holds_filler(word))
        return " ".join(_content_words(" ".join(whole))[:_PHRASE_WORDS]) or None

    def skills_in(self, text: str) -> list[str]:
        return [slug for slug in _SLUG.findall(text) if slug in self._skills]

    def troubled_skills_in(self, text: str) -> Iterator[str]:
        """Those that a report names. A slug of one word, such as `digest`, may be just that word."""
        return (slug for slug in self.skills_in(text) if "-" in slug and not self.keeps_house(slug))

    def jobs_of_skills_in(self, text: str) -> Iterator[NameInText]:
        """Installed skills that the text names, each standing for its job."""
        for slug in _SLUG.finditer(text):
            if "-" in slug[0] and slug[0] in self._skills and (job := _list("jobs").first(slug[0])):
                yield job._replace(start=slug.start(), end=slug.end())

    def is_a_skill(self, name: str, *, is_called_a_run: bool) -> bool:
        """Installed or not. Skills are named after their work, as `memory-flush` is. "Self-check" is not."""
        if name in self._skills:
            return "-" in name or is_called_a_run
        if "-" not in name or read_words("filler").intersection(name.split("-")[1:]):
            return False
        return bool(_list("housekeeping").first(name) or (is_called_a_run and self.name_slug(name)))

    def keeps_house(self, slug: str) -> bool:
        """As `memory-flush` does. `gmail-cleanup` works on a service."""
        return bool(_list("housekeeping").first(slug)) and not self.mentions(slug)

    def is_in_slug(self, text: str, mention: NameInText) -> bool:
        """Whether the name is only part of an installed skill's slug, as in `reddit-digest`."""
        slugs = (slug for slug in _SLUG.finditer(text) if slug.start() <= mention.start < slug.end())
        return any("-" in slug[0] and slug[0] in self._skills for slug in slugs)

    def installed_for(self, phrase: str) -> str | None:
        """The installed skill whose slug the phrase spells out, if any."""
        words = set(_content_words(phrase))
        return min((slug for slug in self._skills if words and words == set(_content_words(slug))), default=None)

    def covered_by(self, mention: NameInText) -> str | None:
        """An installed skill that is named after the same service or capability, if possible one that runs."""
        named = (slug for slug in self._skills if any(m.meaning == mention.meaning for m in self._known.find(slug)))
        return min(named, key=lambda slug: (self.is_idle(slug), slug), default=None)

    def _known_in(self, text: str) -> Iterator[NameInText]:
        for mention in self._known.find(text):
            is_name = mention.spelling not in read_words("everyday") or _is_written_as_name(text, mention)
            if is_name and mention.spelling not in self._operators_general:
                yield mention
        for subreddit in _SUBREDDIT.finditer(text) if "r/" in text else ():
            yield NameInText("reddit", "reddit", *subreddit.span())

    def _unlisted_in(self, text: str, known: list[NameInText]) -> Iterator[NameInText]:
        shapes = _UNLISTED if holds_any(text, _OF_AN_UNLISTED) else ()
        for match in (match for shape in shapes for match in re.finditer(shape, text)):
            written, (start, end) = match[1].lower().split(), match.span(1)
            words = [word for word in written if word not in self._no_names]
            is_known = any(other.start < end and start < other.end for other in known)
            if written[-1] in words and not is_known and self._own_names.isdisjoint(words):
                yield NameInText(" ".join(words), "", start, end)


def upkeep_in(text: str) -> NameInText | None:
    """The trouble with the agent's own upkeep that the text reports, if any."""
    names = _list("upkeep").find(text) if holds_any(text, _last_words_of_upkeep()) else ()
    return next((name for name in names if name.spelling != name.meaning and is_meant(text, name.start)), None)


@cache
def _last_words_of_upkeep() -> str:
    return " ".join(f"{last} {last}s" for *_, last in map(str.split, read_words("upkeep")))


def query_words(text: str) -> list[str]:
    """Those that may leave the repository. Anything long or rich in digits may be a key or an address."""
    words = (word for word in WORD.findall(text.lower()) if 1 < len(word) <= _LONGEST_WORD)
    return [word for word in words if sum(map(str.isdigit, word)) <= min(3, len(word) - 1)]


def _content_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(query_words(text)) if word not in read_words("filler")]


@lru_cache(maxsize=256)
def _words_starting(prefix: str, text: str) -> list[str]:
    return re.findall(rf"\b{prefix}\w+", text.lower()) if prefix in text.lower() else []


def _without_addresses(text: str) -> list[str]:
    return [word for word in text.split() if "@" not in word and "//" not in word]


def _holds_filler(compound: str) -> bool:
    return any(read_words("filler") & {word, word.removesuffix("s")} for word in compound.split("-"))


def _capped(query: str) -> str:
    return " ".join(list(dict.fromkeys(query.split()))[:_QUERY_WORDS])


def _is_machinery(text: str, mention: NameInText) -> bool:
    # The text that follows counts too: Bankr is a service, and "Bankr LLM" is what the agent thinks with.
    found = _list("machinery").first(text[mention.start : mention.end + len(" llm ")])
    return found is not None and found.start == 0 and found.end >= len(mention.spelling)


def _is_written_as_name(text: str, mention: NameInText) -> bool:
    """As in "Notion" and "the notion API". The X of "X-ray" or "Gen-X" is none."""
    written, after = text[mention.start : mention.end], text[mention.end :]
    if mention.spelling == "x":
        return written == "X" and not after.startswith("-") and not text.endswith("-", 0, mention.start)
    return written[0].isupper() or bool(re.match(_FOLLOWED_AS_A_SERVICE, after))


def _is_project_name(word: str, description: str) -> bool:
    """A word that the skill's description never uses as a plain lower-case one."""
    plain = (other for other in WORD.findall(description[:1].lower() + description[1:]) if other.islower())
    return bool(description) and not any(other.startswith(word[:5]) for other in plain)
