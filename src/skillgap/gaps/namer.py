"""Names a capability in one to four words: from prose, a request, a secret's name or a skill."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from skillgap.formats.markdown import WORD
from skillgap.gaps.memory.snapshot import Snapshot
from skillgap.gaps.phrases import NameInText, PhraseList, unlisted_names
from skillgap.gaps.wording.signs import is_meant, owner_of
from skillgap.vocabulary import load_vocabulary, read_groups, read_words
from skillgap.vocabulary.cue import Hints

_PHRASE_WORDS = 3
_QUERY_WORDS = 4
_LEAD_WORDS = 8
_LONGEST_WORD = 24
_SHORTEST_LABEL = 3

_SERVICE_NOUN = r"(?:apis?|feeds?|endpoints?|integration|connector|scraper|search|keys?|credentials)"
_FOLLOWED_AS_A_SERVICE = re.compile(rf"[ _-]{_SERVICE_NOUN}(?![a-z])|\.(?:com|so|app|io)\b", re.IGNORECASE)
_SUBREDDIT = re.compile(r"(?<![\w/])r/(?=\w{3})")
_SLUG = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_END_OF_LEAD = re.compile(r"[—:;(]|\. | - ")
_KEYS_TO_A_SERVICE = ("API_KEY", "API_TOKEN", "ACCESS_TOKEN", "AUTH_TOKEN", "BEARER_TOKEN", "CLIENT_ID", "RPC_URL")


def _phrases_of(name: str) -> PhraseList:
    return PhraseList((word,) for word in sorted(read_words(name)))


class Namer:
    """Holds the word lists, together with the slugs of the installed skills."""

    def __init__(self, snapshot: Snapshot) -> None:
        settings, skills = snapshot.settings, snapshot.skills
        self.is_idle = snapshot.is_idle
        vocabulary = load_vocabulary(settings)
        self.skills = skills
        capabilities = read_groups("capabilities")
        wider = {word: group[0] for group in capabilities for word in group}
        services = [(wider.get(group[0], group[0]), *group) for group in vocabulary.services]
        # A lone X would mislead matching, so it is not among the spellings in services.txt.
        self._known = PhraseList([("twitter api", "x"), *services, *capabilities])
        self._jobs = PhraseList(read_groups("jobs"))
        self._upkeep = PhraseList(read_groups("upkeep"))
        self._of_upkeep = Hints(*(f"{last} {last}s" for *_, last in map(str.split, read_words("upkeep"))))
        self._housekeeping = _phrases_of("housekeeping")
        self._machinery = _phrases_of("machinery")
        self._everyday = read_words("everyday")
        self._filler = read_words("filler")
        self._general = vocabulary.general_words
        self._operators_general = frozenset(word.lower() for word in settings.general_words)
        self.services = frozenset(group[0] for group in services)
        self._no_names = self._filler | self._general | read_words("no_names")
        prefixes = Counter(slug.partition("-")[0] for slug in skills)
        # An unlisted name that starts several slugs is the operator's own project.
        self._own_names = frozenset(prefix for prefix, count in prefixes.items() if count > 1)

    def mentions(self, text: str) -> list[NameInText]:
        """The services and capabilities in prose, in order, without the agent's own machinery."""
        known = list(self._known_in(text))
        unlisted = [
            mention
            for mention in self._unlisted_in(text)
            if not any(other.start < mention.end and mention.start < other.end for other in known)
        ]
        outside = (mention for mention in (*known, *unlisted) if not self._is_machinery(text, mention))
        return sorted(outside, key=lambda mention: mention.start)

    def names(self, text: str, query: str) -> bool:
        """Whether the text names what a query stands for, in any spelling."""
        if query.split()[0] in text.lower():
            return True
        names = (name for phrases in (self._known, self._jobs) for name in phrases.find(text))
        return any(_capped(name.meaning) == query for name in names)

    def is_service(self, mention: NameInText) -> bool:
        return mention.meaning in self.services or not mention.is_listed

    def is_in_slug(self, text: str, mention: NameInText) -> bool:
        """Whether the name is only part of an installed skill's slug, as in `reddit-digest`."""
        slugs = (slug for slug in _SLUG.finditer(text) if slug.start() <= mention.start < slug.end())
        return any("-" in slug[0] and slug[0] in self.skills for slug in slugs)

    def name_request(self, phrase: str) -> str | None:
        """The asker's own words without filler, so that a request needs no vocabulary."""
        phrase = " ".join(word for word in phrase.split() if "@" not in word and "//" not in word)
        known = next(self._known_in(phrase), None)
        if known is None:
            words = self._content_words(phrase)[:_PHRASE_WORDS]
            return " ".join(words) if set(words) - self._general else None
        # A candidate must match every word of a query, so only the words that touch the name are added.
        neighbours = [*phrase[known.end :].split()[:1], *phrase[: known.start].split()[-1:]]
        touching = (word for neighbour in neighbours for word in self._content_words(neighbour))
        detail = [word for word in touching if self._general.isdisjoint((word, word.removesuffix("s")))]
        if not detail:
            return _capped(known.meaning)
        subject = known.meaning.removesuffix(" api") if self.is_service(known) else known.spelling
        return _capped(" ".join(dict.fromkeys([*subject.split(), *detail])))

    def name_secret(self, secret: str) -> str | None:
        """The service that a secret opens; None if it is the agent's own or says too little."""
        owner = owner_of(secret)
        if self._machinery.first(owner):
            return None
        if known := self._known.first(owner):
            return _capped(known.meaning)
        words = [word for word in self._content_words(owner) if word not in self._general]
        if not words or words[0] in self._own_names or not secret.endswith(_KEYS_TO_A_SERVICE):
            return None
        return " ".join(words[:_PHRASE_WORDS])

    def name_skill(self, slug: str, description: str) -> str | None:
        """What a skill does for its operator. The slug says it best, once any project name is taken off."""
        if listed := self.name_slug(slug):
            return listed
        lead = " ".join(_END_OF_LEAD.split(description, maxsplit=1)[0].split()[:_LEAD_WORDS])
        words = self._content_words(slug)
        if described := next((mention for mention in self.mentions(lead) if mention.is_listed), None):
            # Where the description repeats the slug, that is the job, and the service is only where it is done.
            is_the_job = len(words) > 1 and set(words) <= set(self._content_words(lead)) - self._general
            return _capped(" ".join(dict.fromkeys([described.meaning, *words]))) if is_the_job else described.meaning
        if len(words) > 2 and _is_project_name(words[0], description):
            del words[0]
        if set(words) - self._general:
            return " ".join(words[:_PHRASE_WORDS])
        # A slug as bare as `digest` is completed from the list of jobs.
        return min((job for job, *_ in read_groups("jobs") if slug in job.split()), key=len, default=None)

    def name_plainly(self, text: str) -> str | None:
        """The first words that carry meaning. A compound such as "dry-run" is kept or left out whole."""
        compounds = (token for token in text.lower().split() if "@" not in token and "//" not in token)
        whole = (token for token in compounds if token in self.skills or not self._holds_filler(token))
        return " ".join(self._content_words(" ".join(whole))[:_PHRASE_WORDS]) or None

    def is_specific(self, word: str) -> bool:
        return word not in self._filler and self._general.isdisjoint((word, word.removesuffix("s")))

    def is_listed(self, query: str) -> bool:
        """Whether a word list knows the query's subject."""
        return any(phrases.first(query) for phrases in (self._known, self._upkeep, self._jobs))

    def name_upkeep(self, text: str) -> str | None:
        return name.meaning if (name := self.upkeep_in(text)) else None

    def upkeep_in(self, text: str) -> NameInText | None:
        """The trouble with the agent's own upkeep that the text reports, if any."""
        names = self._upkeep.find(text) if self._of_upkeep.are_in(text) else ()
        found = (name for name in names if name.spelling != name.meaning)
        return next((name for name in found if is_meant(text, name.start)), None)

    def name_source(self, label: str, skill_text: str) -> str | None:
        """The service behind a label in a footer. A short one such as `dex` is looked up in the skill's own text."""
        words = WORD.findall(label.lower())
        if "".join(words) == "websearch":
            return "web search"
        if self._machinery.first(label):
            return None
        if known := self._known.first(label):
            return _capped(known.meaning)
        is_plain = len(words[0]) < _SHORTEST_LABEL or not self._no_names.isdisjoint(words)
        longer = () if is_plain or self._housekeeping.first(label) else _words_starting(words[0], skill_text)
        names = filter(None, map(self._known.first, longer))
        return next((_capped(name.meaning) for name in names if name.meaning in self.services), None)

    def name_slug(self, slug: str) -> str | None:
        """What the word lists make of a slug alone."""
        known = self._known.first(slug)
        if known and not self._machinery.first(known.spelling):
            return _capped(known.meaning)
        if job := self._jobs.first(slug):
            return job.meaning
        return _capped(" ".join(self._content_words(slug))) if known else None

    def jobs_of_skills_in(self, text: str) -> list[NameInText]:
        """Installed skills that the text names, each standing for its job."""
        named = ((slug, self._jobs.first(slug[0])) for slug in _SLUG.finditer(text) if slug[0] in self.skills)
        return [job._replace(start=slug.start(), end=slug.end()) for slug, job in named if job and "-" in slug[0]]

    def skills_in(self, text: str) -> list[str]:
        return [slug for slug in _SLUG.findall(text) if slug in self.skills]

    def sounds_like_a_skill(self, name: str, is_called_a_run: bool) -> bool:
        """Skills are named after their work, as `memory-flush` is. "Follow-up" and "same-day" are not."""
        words = name.split("-")
        if self._filler.intersection(words[1:]):
            return False
        return bool(self._housekeeping.first(name) or (is_called_a_run and self.name_slug(name)))

    def keeps_house(self, slug: str) -> bool:
        return bool(self._housekeeping.first(slug)) and not self.mentions(slug)

    def installed_for(self, phrase: str) -> str | None:
        """The installed skill whose slug the phrase spells out, if any."""
        words = set(self._content_words(phrase))
        return min((slug for slug in self.skills if words and words == set(self._content_words(slug))), default=None)

    def covered_by(self, mention: NameInText) -> str | None:
        """An installed skill that is named after the same service or capability, if possible one that runs."""
        named = (slug for slug in self.skills if any(m.meaning == mention.meaning for m in self._known.find(slug)))
        return min(named, key=lambda slug: (self.is_idle(slug), slug), default=None)

    def _known_in(self, text: str) -> Iterator[NameInText]:
        for mention in self._known.find(text):
            is_name = mention.spelling not in self._everyday or _is_written_as_name(text, mention)
            if is_name and mention.spelling not in self._operators_general:
                yield mention._replace(meaning=_capped(mention.meaning))
        for subreddit in _SUBREDDIT.finditer(text) if "r/" in text else ():
            yield NameInText("reddit", "reddit", *subreddit.span())

    def _unlisted_in(self, text: str) -> Iterator[NameInText]:
        for mention in unlisted_names(text):
            words = [word for word in mention.meaning.split() if word not in self._no_names]
            if words and mention.meaning.endswith(words[-1]) and not self._own_names.intersection(words):
                yield mention._replace(meaning=" ".join(words))

    def _is_machinery(self, text: str, mention: NameInText) -> bool:
        # The text that follows counts too: Bankr is a service, and "Bankr LLM" is what the agent thinks with.
        found = self._machinery.first(text[mention.start : mention.end + len(" llm ")])
        return found is not None and found.start == 0 and found.end >= len(mention.spelling)

    def _holds_filler(self, compound: str) -> bool:
        return any(word in self._filler or word.removesuffix("s") in self._filler for word in compound.split("-"))

    def _content_words(self, text: str) -> list[str]:
        plain = filter(may_leave_the_repository, WORD.findall(text.lower()))
        return list(dict.fromkeys(word for word in plain if word not in self._filler))


def may_leave_the_repository(word: str) -> bool:
    """As part of a query. Anything long or rich in digits may be a key or an address."""
    return 1 < len(word) <= _LONGEST_WORD and sum(map(str.isdigit, word)) <= min(3, len(word) - 1)


@lru_cache(maxsize=256)
def _words_starting(prefix: str, text: str) -> list[str]:
    return re.findall(rf"\b{prefix}\w+", text.lower()) if prefix in text.lower() else []


def _capped(query: str) -> str:
    return " ".join(query.split()[:_QUERY_WORDS])


def _is_written_as_name(text: str, mention: NameInText) -> bool:
    written = text[mention.start : mention.end]
    if mention.spelling == "x":
        return written == "X" and text[mention.start - 1 : mention.start] != "-" and text[mention.end :][:1] != "-"
    return written[0].isupper() or bool(_FOLLOWED_AS_A_SERVICE.match(text, mention.end))


def _is_project_name(word: str, description: str) -> bool:
    """A word that the skill's description never uses as a plain lower-case one."""
    plain = (other for other in WORD.findall(description[:1].lower() + description[1:]) if other.islower())
    return bool(description) and not any(other.startswith(word[:5]) for other in plain)
