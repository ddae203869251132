"""Sentences that ask for a capability outright: "need a skill for ...", "build a ... skill"."""

import re
from collections.abc import Iterator
from functools import cache

from skillgap.gaps.judgement import Judgement
from skillgap.gaps.naming.namer import Namer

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
_MAY_PLAN = re.compile(r"\b(?:skills?|tool|integration|connector|capability|way|do|would|wish)\b(?![/.-]\w)")
_MAY_WISH = re.compile(
    r"\b(?:no|need|want|lack|missing|looking|could|ask|request|have)\w* (?:\S+ ){0,7}"
    r"(?:skill|tool|integration|connector)\b|capability|t do |would |wish "
)

_END_OF_WISH = re.compile(
    r"[,;:(\[—→]| -+ |\b(?:so|because|since|until|unless|before|after|when|while|but|instead|without|which|that|if|yet"
    r"|like|via)\b",
    re.IGNORECASE,
)
_DENIED_OR_QUOTED = re.compile(r"""(?:\b(?:not|never|no|don't|doesn't|longer) (?:\w+ ){0,2}|["“'])\Z""", re.IGNORECASE)
_A_CHORE = re.compile(
    r"\b(?:merg\w+|approv\w+|rebas\w+|push\w*|commit\w*|PRs? ?#?\d+|ISS-\d+|re-?run|know|tell|verify|confirm)\b",
    re.IGNORECASE,
)


def may_ask(text: str, *, is_plan: bool) -> bool:
    return bool((_MAY_PLAN if is_plan else _MAY_WISH).search(text.lower().replace("*", "")))


def judge_request(sentence: str, namer: Namer, *, is_plan: bool) -> Judgement | None:
    """None if the sentence asks for nothing that can be named."""
    if not may_ask(sentence, is_plan=is_plan):
        return None
    for wish, asks_for_a_skill in _wishes(sentence, namer, is_plan):
        if not asks_for_a_skill and _A_CHORE.search(wish) and not namer.mentions(wish):
            continue
        if skill := namer.installed_for(wish):
            return judge_installed(skill, namer.name_request(wish), namer)
        if query := namer.name_request(wish):
            return Judgement("it asks for a capability outright", query)
    vague = _search(_VAGUE_WISH, sentence)
    if vague and not _A_CHORE.search(vague["what"]) and (named := namer.mentions(_first_clause(vague["what"]))):
        return Judgement("it wishes for a service or a capability", named[0].meaning)
    return None


def skills_wished_for(sentence: str, namer: Namer, *, is_plan: bool) -> list[str]:
    """The words for what is wanted, wherever the sentence asks with the word "skill"."""
    wishes = _wishes(sentence, namer, is_plan) if "skill" in sentence.lower() else ()
    return [wish for wish, asks_for_a_skill in wishes if asks_for_a_skill]


def judge_installed(skill: str, query: str | None, namer: Namer) -> Judgement:
    """A wish that an installed skill would meet stands for as long as that skill is switched off."""
    if query and namer.is_idle(skill):
        return Judgement(f"`{skill}` is installed for that, but switched off", query, is_strong=False)
    return Judgement(f"`{skill}` is installed for that")


def _wishes(sentence: str, namer: Namer, is_plan: bool) -> Iterator[tuple[str, bool]]:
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
    if match and _DENIED_OR_QUOTED.search(sentence[max(0, match.start() - 30) : match.start()]):
        return None
    return match


def _first_clause(text: str) -> str:
    return _END_OF_WISH.split(text, maxsplit=1)[0]


@cache
def _pattern(template: str) -> re.Pattern[str]:
    return re.compile(r"\b" + _SLOT.sub(lambda slot: _SLOTS[slot[0]], template), re.IGNORECASE)
