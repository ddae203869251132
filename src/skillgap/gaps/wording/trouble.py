"""Sentences that say an outside service or capability is out of reach."""

import re
from collections.abc import Iterator

from skillgap.formats.markdown import WORD
from skillgap.gaps.judgement import Judgement
from skillgap.gaps.namer import NameInText, Namer
from skillgap.gaps.wording.signs import ANOTHER_FORK, is_meant, secret_reports, secrets_named_in
from skillgap.vocabulary import Cue

_IS = r"(?:(?:is|are|was|has|been|still|now|both|all) )*"

# Words that are hardly used of anything but an outside source.
NO_ACCESS = Cue(
    r"(?<![#$.,/~-])(?:40[123]|410|429|451)(?:s|'d|ing)?"
    r"(?![/.,-]\d|%| (?!errors|responses|status)\w{3,}s\b)",  # "403 errors" is a status, "403 stars" a count
    r"rate[- ]?limit(?:ed|s)|throttl(?:ed|es)|(?:pay|login[- ]|auth[- ])wall(?:ed)?|captchas?",
    r"unreachable|inaccessible|not (?:reachable|accessible)",
    r"deprecated|discontinued|sunset|shut(?:ting)? down|(?:paid|enterprise)[- ]only",
    r"(?:geo|ip)[- ]?block(?:ed|s)?",
    r"block(?:s|ed|ing) (?:[\w-]+ ){0,3}(?:ips?|runners?|actions|gha|scrap(?:ing|ers?)|bots)",
    r"behind cloudflare|(?:token|cookies?|session) (?:has |is )?(?:expired|revoked)",
    rf"(?:api|endpoints?|feeds?|access|requests?) {_IS}(?:blocked|gone|removed|retired|changed)",
    r"quota (?:exceeded|exhausted)|out of credits|(?:requires|needs|behind) (?:an? )?(?:login|paid \w+|auth)",
    r"(?:no|needs?|lost) (?:[\w-]+ ){0,2}(?:access|source)|(?:grant|requested|waiting for) access",
    r"(?:can't|cannot|couldn't|could not|unable to|fail(?:s|ed)? to|no way to) (?:yet )?"
    r"(?:reach|fetch|access|read|source|scrape|parse|query|pull|post|search|get|send|extract|generate|transcribe)",
    r"(?:alternat(?:iv)?e|another|replacement|different|backup|better|reliable|working) (?:[\w-]+ ){0,3}"
    r"(?:sources?|providers?|apis?)",
    r"(?:can't|cannot|couldn't) be (?:reached|fetched|accessed|read|scraped|parsed|pulled|posted|sent)",
    r"(?:alternative|replacement)s? (?:to|for)|^replace",
    rf"(?:keys?|(?:api|access|bearer) token|credentials|creds|secrets?|auth) {_IS}"
    r"(?:unset|missing|expired|revoked|needed|(?:not|never|isn't|aren't) (?:yet )?(?:set|configured|available|added))",
    r"(?:no|needs?|missing|invalid|without|add|set|get|obtain|configure|waiting (?:on|for)) (?:[\w.-]+ ){0,3}"
    r"(?:api (?:key|token)|credentials|creds|key(?= *(?:$|[,)—]|for |so |to |yet)))(?! (?:is )?(?:needed|required))",
    hints="401 402 403 410 429 451 401s 403s 429s 403ing 429ing limited limits ratelimited throttled throttles paywall "
    "paywalled wall walled captcha captchas unreachable inaccessible reachable accessible deprecated discontinued "
    "sunset shut shutting paid enterprise geoblocked block blocks blocked blocking cloudflare expired revoked gone "
    "removed retired changed quota credits login auth access source t cannot could unable fail fails failed way "
    "alternate alternative alternatives replacement replacements replace another different backup better reliable "
    "working key keys credentials creds secret secrets api bearer",
)
# "Missing" has many senses. It is about a capability when what is missing is a means of access.
_MEANS = r"(?:prefetch|access|apis?|credentials|integration|support|connector|parser|client|source)"
MISSING_MEANS = Cue(
    r"missing (?-i:[A-Z]+_[A-Z_]+)",
    rf"missing[ -](?:[\w.-]+ ){{0,2}}{_MEANS}",
    rf"{_MEANS} (?:case )?{_IS}missing",
    hints="missing",
)
# Words that are used of chores and bugs too, so they count only right beside a name.
_FAILING = Cue(
    r"block(?:ed|s|ing)(?! (?:on|until|pending|behind|by (?:pr|iss|the operator|operator|review))\b)",
    r"fail(?:s|ed|ing)(?! to )|error(?:ed|ing)|broken?",
    r"unavailable|unsupported|refus(?:ed|es)|flaky|unreliable|tim(?:es|ed|ing) out",
    r"(?:is|are|been|went|still|api|feed) (?:dead|down)(?! [\d~])",
    r"(?:return(?:s|ed|ing)?|comes? back) (?:empty|nothing|no \w+|errors?|5\d\d|404)",
    r"(?:not|isn't|stopped) (?:working|supported|configured|connected|available)|(?:doesn't|no longer) works?",
    rf"(?:cache|prefetch)(?:/[\w.-]*)? {_IS}(?:miss(?:ing)?|empty|absent|not found)",
    hints="blocked blocks blocking fails failed failing errored erroring broke broken unavailable unsupported refused "
    "refuses flaky unreliable times timed timing dead down return returns returned returning back working work "
    "works supported configured connected available cache prefetch",
)
_WORDS_IN_REACH = {NO_ACCESS: 10, MISSING_MEANS: 4, _FAILING: 4}
_WORDS_TO_SETTLE = 4

SETTLED = Cue(
    r"(?<!not )(?<!until )(?<!once )(?<!be )(?<!get )(?<!not yet )(?<!never )"
    r"(?:resolved|restored|recovered|unblocked|succeeded|worked(?! around)|work(?:s|ing) (?:again|now|fine)"
    r"|back (?:up|online)|optional(?:ly)?"
    # As a verb, and not as in "fixed income".
    r"|^fixed(?= )|fixed(?= (?:in|by|on|with|via|now|today|it|the|after)\b|[^\w -]| \W|$))",
    hints="resolved restored recovered unblocked succeeded worked works working back optional optionally fixed",
)
_EARLIER = Cue(
    r"last (?:week|month)|previously|initially|at first|used to|(?:was|were) (?:\w+ ){1,3}(?:yesterday|earlier)",
    r"fixes|now handles",
)
ANOTHER_PROJECTS_WORK = Cue(
    r"(?:PRs?|pull requests?|issue|CI|build) (?:\S+ ){0,3}(?:in|on|to|at|against) [\w-]{2,40}/[\w.-]+",
    r"(?<![\w.-])[\w-]{2,40}/[\w.-]{1,60}(?:'s)? ?(?:#\d+|PRs?|CI)",
)
_OWN_WORK = Cue(
    r"PRs?|deploy\w*|dispatch\w*|builds?|tests?|CI|migrations?|commits?|branch|lint\w*|bug|typo|our|post|draft|vote"
)
_CLAUSE_BREAK = re.compile(r"[,—→|·]| -+ ")
_FILE_NAME_END = re.compile(r"[\w-]{0,40}\.(?:md|json|ya?ml|sh|py|[jt]sx?|txt)\b")


def may_report(text: str) -> bool:
    return any(cue.may_match(text) for cue in (*_WORDS_IN_REACH, SETTLED)) or bool(secrets_named_in(text))


def troubles(sentence: str, namer: Namer) -> Iterator[Judgement]:
    """Each capability that the sentence reports as out of reach, the surest first."""
    for secret, lacking in secret_reports(sentence):
        if lacking and (query := namer.name_secret(secret)) and not _is_over(sentence, sentence.find(secret)):
            yield Judgement(f"{secret} is not set", query, "secret", secret)
    for kind in _WORDS_IN_REACH:
        for cue in kind.finditer(sentence):
            subject = _subject_of(cue, kind, namer)
            if subject and is_meant(sentence, cue.start()) and not _is_over(sentence, cue.start()):
                if ANOTHER_PROJECTS_WORK.search(sentence) or ANOTHER_FORK.search(sentence):
                    return
                yield Judgement(f'it says "{cue[0].lower()}" of an outside service or source', subject, "source")


def mended(sentence: str, namer: Namer) -> Iterator[str]:
    """Each capability that the sentence reports as working again."""
    if not (cue := SETTLED.search(sentence)) or cue[0].lower().startswith("optional"):
        return
    for name in namer.mentions(sentence):
        between = _between(cue, name)
        if len(WORD.findall(between)) <= _WORDS_TO_SETTLE and not _CLAUSE_BREAK.search(between):
            yield name.meaning


def _is_over(sentence: str, trouble_at: int) -> bool:
    """Whether the sentence goes on to a happy end, or the trouble's own clause puts it in the past.

    "Kalshi recovered, Reddit is blocked" leaves Reddit blocked.
    """
    start = max((found.end() for found in _CLAUSE_BREAK.finditer(sentence, 0, trouble_at)), default=0)
    rest = sentence[start:].strip()
    return bool(SETTLED.search(rest) or _EARLIER.search(_CLAUSE_BREAK.split(rest)[0]))


def _subject_of(cue: re.Match[str], kind: Cue, namer: Namer) -> str | None:
    """The nearest name that the words of trouble can be about."""
    names = namer.mentions(cue.string) or namer.jobs_of_skills_in(cue.string)
    between = {name: _between(cue, name) for name in names}
    nearest_first = sorted(between, key=lambda name: (len(_CLAUSE_BREAK.findall(between[name])), len(between[name])))
    return next((name.meaning for name in nearest_first if _can_be_about(cue, kind, name, between[name], namer)), None)


def _can_be_about(cue: re.Match[str], kind: Cue, name: NameInText, between: str, namer: Namer) -> bool:
    before, after = cue.string[: name.start], cue.string[name.end :]
    # In "behind Cloudflare" the name is the wall.
    if before.endswith("behind ") or len(WORD.findall(between)) > _WORDS_IN_REACH[kind]:
        return False
    if kind is NO_ACCESS and name.is_listed:
        is_our_fault = _OWN_WORK.search(cue.string) and namer.is_in_slug(cue.string, name)
        return len(_CLAUSE_BREAK.findall(between)) <= 1 and not is_our_fault
    touching = " ".join([*before.split()[-1:], between, *after.split()[:1]])
    if _CLAUSE_BREAK.search(between) or _OWN_WORK.search(touching) or _FILE_NAME_END.match(after):
        return False
    follows_far = name.start > cue.end() and len(between) > len(" from the ")
    return kind is not _FAILING or not (follows_far or namer.is_in_slug(cue.string, name))


def _between(cue: re.Match[str], name: NameInText) -> str:
    return cue.string[min(cue.end(), name.end) : max(cue.start(), name.start)]
