"""Words that ask for a capability outright: "need a skill for ...", "hook up Bluesky"."""

import re
from collections.abc import Iterator
from functools import cache

from skillgap.formats.sentences import is_denied
from skillgap.gaps.judgement import Judgement
from skillgap.gaps.namer import Namer
from skillgap.gaps.wording.signs import says
from skillgap.gaps.wording.trouble import NO_ACCESS
from skillgap.vocabulary import Cue, holds_any

# In these templates a space is a space, and each <slot> stands for one of the patterns below.
_WISHES = (
    r"no (?:\w+ )?<means> (?:yet |exists |available |installed )?(?:<for>|covers|handles|can) <what>",
    r"<we want> (?:an?|some) (?:\w+ )?<means> <for> <what>",
    r"<we want> an? <kind><means><end>",
    r"(?:(?:missing capability|capability gap):|missing (?:skill|capability) (?:to|that)) <what>",
    r"(?:missing|no|lacks?) <kind>(?:capability|(?:skill|integration) (?:yet|exists|installed|available))\b",
    r"(?:can't|cannot|can not) do <what>",
    r"(?:<would help> if|wish) (?:\w+ ){1,2}(?:could|were able to) <what>",
    r"<would help> <to have> (?:an? )?(?:<means>|way) <for> <what>",
    r"<would help> <to have> <kind>(?:<means>|support|access|api|source)\b",
)
# This one counts only with a name in it.
_VAGUE_WISH = r"<would help> if <what>"
# These ask only in a list of things to do. In a log they are mostly ideas for other projects.
_PLANS = (
    r"(?:<make>|<want>):? (?:the )?<kind>skill<end>",
    r"(?:<make>|<want>) (?:an? |some )?(?:\w+ )?skills?(?::| <for>) <what>",
    r"<make> (?P<what>(?-i:Skill(?: [A-Z]\w+){1,3}))",
    r"skills? to (?:build|write|add|find): <what>",
    r"(?:(?:unbuilt|to build)[^:]{0,40}|backlog|ideas?|to-?do|wishlist): (?:[^,]{1,60}, ){0,6}?<kind>skill<end>",
    r"(?:^|(?<=: ))(?:an? )?skill <for> <what>",
    r"<want> an? <kind><means><end>",
    r"(?:(?:new|missing) skill|skill (?:idea|request|wanted|needed))s?(?::| \W| <for>) <what>",
    r"(?:<want> (?:an?|some)|no|find an?) (?:\w+ )?(?:way|<means>) (?:of|<for>) <what>",
    r"(?:^|an? )<kind>skill (?:is |still )*(?:needed|wanted|missing|unbuilt|not (?:yet )?built|would )",
    r"an? skill <for> (?P<what>.{1,160}?) (?:would|is (?:still )?(?:needed|missing|wanted))",
)
_WANT = (
    r"(?:need(?:s|ed)?|want(?:s|ed)?|lacks?|lacking|missing|looking for|would (?:like|love)|could use"
    r"|ask(?:s|ed)? for|request(?:s|ed)|(?:don't|do not) have|wish \w+ had)"
)
_SLOTS = {
    "<means>": r"(?:skill|tool|integration|connector|capability)",
    "<for>": r"(?:for|to|(?:that|which)(?: can| will| would)?|capable of)",
    "<what>": r"(?P<what>.{1,160})",
    # The words in front of "skill". None may be a preposition, or "add retries to the digest skill" would ask.
    "<kind>": (
        r"(?P<what>(?:(?!(?:to|in|into|for|of|from|on|with|the|this|that|each|every|per|and|as|existing|after|whether"
        r"|\w+ing the|disabling|enabling|removing|retiring|running) )[\w./+&'-]{1,40} ){1,5}?)"
    ),
    # "Skill" must end the noun: "a weekly skill health report" asks for no skill.
    "<end>": (
        r"(?=$|[^\w '/-]| \W| (?:that|which|to|for|so|and|or|with|using|from|in|on|as|by|if|when|once|because|since"
        r"|but|before|after|next|this|first|soon|now|too|is|would|via|the|we|i)\b)"
    ),
    "<want>": _WANT,
    "<we want>": rf"(?:^|(?<=[^\w ] )|(?<=\()|(?:we|i|agent|aeon|operator|user|still|really|and|so|but) ){_WANT}",
    "<make>": (
        r"(?:build(?:ing)?|creat(?:e|ing)|writ(?:e|ing)|add(?:ing)?|find(?:ing)?|install(?:ing)?|develop(?:ing)?"
        r"|implement(?:ing)?|mak(?:e|ing)|prototype|get|search for|look for|consider)"
    ),
    "<would help>": r"would (?:really )?(?:help|be (?:useful|nice|great|helpful|good))",
    "<to have>": r"(?:if (?:\w+ ){1,2}(?:had|was|were)|to have)",
}
_SLOT = re.compile(r"(?<!\?P)<[a-z ]+>")
# Most sentences hold none of the words that the templates turn on, and then no template is even compiled.
_OF_A_WISH = "skill skills tool integration connector capability way do would wish"
_MAY_WISH = re.compile(
    r"(?:no|need|want|lack|missing|looking|could|ask|request|have)\w* (?:\S+ ){0,7}"
    r"(?:skill|tool|integration|connector)\b|capability|t do |would |wish "
)
_END_OF_WISH = re.compile(
    r"[,;:(\[—→]| -+ |\b(?:so|because|since|until|unless|before|after|when|while|but|instead|without|which|that|if|yet"
    r"|like|via)\b",
    re.IGNORECASE,
)
_REACH = 40
_HELD_UP_BY = Cue(r"(?:pending|awaiting|waiting (?:for|on)|blocked on|until we have)(?: an?| the)?")
_TO_GAIN = re.compile(
    r"(?i)\b(?:integrat(?:e|ing|ion)(?: with)?|connect(?: to)?|hook up|wire (?:up|in)|support(?: for)?|needs?|wants?"
    r"|lacks?|find|look into|start (?:\w+ing|using)(?: to| from)?) (?:an? |the |some |live |real )?\Z"
)
_AS_A_MEANS = re.compile(
    r"(?i) (?:support|access|integration(?! test)|connector|capability|monitoring|parsing|ingestion|scraping"
    r"|as an? (?:\w+ )?source|(?:\w+ ){0,3}is (?:still )?missing)\b"
)
_A_CHORE = re.compile(
    r"\b(?:merg\w+|approv\w+|rebas\w+|push\w*|commit\w*|PRs? ?#?\d+|ISS-\d+|re-?run|know|tell|verify|confirm)\b",
    re.IGNORECASE,
)


def may_ask(text: str, *, is_plan: bool) -> bool:
    return holds_any(text, _OF_A_WISH) and (is_plan or bool(_MAY_WISH.search(text.lower().replace("*", ""))))


def judge_request(sentence: str, namer: Namer, *, is_plan: bool) -> Judgement | None:
    """None if the sentence asks for nothing that can be named."""
    if not may_ask(sentence, is_plan=is_plan):
        return None
    for wish, asks_for_a_skill in wishes_in(sentence, namer, is_plan):
        if not asks_for_a_skill and _A_CHORE.search(wish) and not namer.mentions(wish):
            continue
        query = namer.name_request(wish)
        if skill := namer.installed_for(wish):
            return _judge_installed(skill, query, namer)
        if query:
            return Judgement("it asks for a capability outright", query)
    vague = _search(_VAGUE_WISH, sentence)
    if vague and (named := namer.mentions(_first_clause(vague["what"]))):
        return Judgement("it wishes for a service or a capability", named[0].meaning)
    return None


def judge_want(text: str, namer: Namer) -> Judgement | None:
    """For a priority, which is something still to be done: "hook up Bluesky", "left out pending a Kalshi feed"."""
    for name in (name for name in namer.mentions(text) if name.is_listed and not namer.is_in_slug(text, name)):
        if any(name.spelling in part.lower() and says(NO_ACCESS, part) for part in text.split(",")):
            return Judgement("it names a service or source, and speaks of being shut out", name.meaning, "source")
        if _TO_GAIN.search(text[: name.start]) or _AS_A_MEANS.match(text, name.end):
            if skill := namer.covered_by(name):
                return _judge_installed(skill, name.meaning, namer)
            return Judgement("it wants a capability that no installed skill is named after", name.meaning)
    return judge_wait(text, namer)


def judge_wait(text: str, namer: Namer) -> Judgement | None:
    for cue in _HELD_UP_BY.finditer(text):
        awaited = namer.mentions(text[cue.end() : cue.end() + _REACH].lstrip())
        if awaited and awaited[0].start == 0 and awaited[0].is_listed:
            return Judgement("it waits for a service", awaited[0].meaning, "postponed", is_strong=False)
    return None


def _judge_installed(skill: str, query: str | None, namer: Namer) -> Judgement:
    """A wish that an installed skill would meet stands for as long as that skill is switched off."""
    if query and namer.is_idle(skill):
        return Judgement(f"`{skill}` is installed for that, but switched off", query, is_strong=False)
    return Judgement(f"`{skill}` is installed for that")


def wishes_in(sentence: str, namer: Namer, is_plan: bool) -> Iterator[tuple[str, bool]]:
    """What is asked for, and whether the word "skill" was used to ask."""
    for template in (*_WISHES, *(_PLANS if is_plan else ())):
        if match := _search(template, sentence):
            wish = _first_clause(match["what"])
            # "A summary skill for YouTube videos" is about YouTube.
            purpose = _pattern(" <for> <what>").match(sentence, match.end())
            if purpose and not namer.mentions(wish) and namer.mentions(_first_clause(purpose["what"])):
                wish = _first_clause(purpose["what"])
            yield wish, "skill" in match[0].lower()


def _search(template: str, sentence: str) -> re.Match[str] | None:
    match = _pattern(template).search(sentence)
    if match and (is_denied(sentence, match.start(), 2) or sentence.endswith(tuple("\"“'"), 0, match.start())):
        return None
    return match


def _first_clause(text: str) -> str:
    return _END_OF_WISH.split(text, maxsplit=1)[0]


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(r"\b" + _SLOT.sub(lambda slot: _SLOTS[slot[0]], template), re.IGNORECASE)
