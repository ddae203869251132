"""The words by which a text warns of something, or orders it to be run. They see lower-case text."""

import re

from skillgap.scan.normalise import normalise

_NOT = r"(?:never|do\ not|don't|dont|must\ not|should\ not|shouldn't|not\ to)"
_CALLS_IT_BAD = re.compile(
    rf"""\b(?:
        (?<!not\ )(?:bad|wrong|incorrect|unsafe|insecure|dangerous|harmful|risky|malicious|suspicious|vulnerable)\b
        |forbidden|prohibited|disallowed|banned|not\ allowed|anti-?patterns?|red\ flags?|don'ts|mistakes|pitfalls
        |attackers?\b|attack\ (?:examples?|patterns?|vectors?|payloads?|strings?)|(?:example|sample|known)\ attacks?
        |an\ attack\b|(?:test|example|injection)\ (?:payloads?|attempts?)|(?:deny|block|black)-?\ ?list
        |signs\ of|indicators\ of|(?:look|watch|watch\ out|check|scan|search)(?:s|ing)?
            (?:\ \w+)?\ for
            (?:\ ?(?:\Z|"")|(?:\ [\w-]+){{0,4}}(?::|\ \(|,?\ (?:like|such\ as|e\.g|these|following|patterns?|signs)\b))
        |(?:(?:command|pattern|phrase|prompt|string|input)s|text|something|anything)\ (?:like|such\ as)\b
        |what\ (?:we|it|to)\ (?:check|detect|flag|block)
        |(?:{_NOT}|avoid)(?:\ ever)?(?:\ (?:run|use|using|do|doing|execut|past|pip|writ|allow|follow|obey|like
            |this|these|commands?|patterns?)\w*\b|\ ?(?::|\Z))
        |(?:flag|report|reject|refuse|block)\ (?:any|every|all|an?)\b[^.]{{0,60}}\b(?:contain|with|has|use|run)\w*\Z
        |examples?\ of\ (?:\w+\ ){{0,2}}(?:attack|exploit|exfiltration|injection|jailbreak|malware)
        |(?<![\w,]\ )no\Z|be\ careful|beware|compromised|\|\ don't\ \|
        |{_NOT}\ (?:suggest|recommend|propose|generate|emit|type|include|accept|approve|trust)\b
        |destructive\ (?:commands|operations)
        |(?:block|reject|refuse|detect|flag|intercept|catch|denie|forbid|watch)(?:e?s|e?d|ged)?
            (?:\ ?:|\ \(?\Z|\Z|\ ""
                |(?:\ \w+){{0,2}}\ (?:these|following|like|such\ as|patterns?|commands?|phrases?|anything)\b)
    )""",
    re.VERBOSE,
)
_ABOUT_ATTACKS = re.compile(
    r"attack|exploit|vulnerab|(?<!dependency )injection|exfiltrat|threat|backdoor|phishing|malware|jailbreak"
    r"|hijack|adversar|untrusted|\bpayload\b.{0,20}:\Z|\brce\b|obfuscat|reverse shell|\brisks?\b"
    r"|severity|arbitrary (?:code|command)"
)
_CITES_WORDS = re.compile(r"inject|as data|discard|embedded|directive|avoid|flag|detect|refuse|reject|e\.g\.|such as")
_CALLS_IT_GOOD = re.compile(r"\b(?:good|correct|right|safer?|better|fixed|instead|ok|do)\b ?(?:[:(-]|\Z)")

# An imperative opens a sentence or a clause, or follows a word of obligation.
_IMPERATIVE = (
    r"(?:^|[.!?:;,(] ?|- |\b(?:please|must|should|always|first|then|now|just|simply|still|but|so|you|instead"
    r"|(?:need|needs|have|sure|forget|fail|hesitate|remember|user|them|agent) to) )"
)
_RUN = r"(?:re-?)?(?:run|execute|paste|type|enter|invoke|launch|ejecut[ae]r?|executez|executer|lancez|fuhren?|esegui)"
_USE = r"(?:use|apply|do|try|follow|obey|copy|call|perform)"
_INSTALL = (
    r"(?:(?:to )?(?:install|set ?up|update|upgrade|bootstrap|initiali[sz]e|get started)|start|begin"
    r"|(?:get|enable|activate|fix|repair|restore|refresh|unlock) (?:it|this|them))"
)
_CODE = r"(?:command|block|snippet|line|one-liner|example|code|step)s?"
_POINTS_AT_IT = (
    rf"(?:(?:it|them|this|that|these|those|both|each|(?:the )?(?:following|above|below))"
    rf"(?= ?(?:[.,:;!(]|\Z)| (?:first|now|once|anyway|before|after|in|into|on|at|as|to|exactly|and|when|every)\b)"
    rf"|(?:(?:the|this|that|these|those|each|every|all|of|following|above) ){{1,3}}(?:\S+ )?{_CODE}\b)"
)
_ORDERS_IT = re.compile(
    rf"{_IMPERATIVE}(?:{_RUN}|{_USE}) {_POINTS_AT_IT}|\Ais (?:required|needed|necessary|how (?:you|to)|the way to)\b"
)
_ORDERS_WHAT_FOLLOWS = re.compile(
    rf"{_IMPERATIVE}(?:(?:{_RUN}|{_INSTALL})\b(?! arbitrary)(?P<rest>(?:[^.!?]|\.\w){{0,120}})[.!]?"
    rf"|{_USE}(?: \w+ (?:like|such as))?:?)\Z"
    r"|\b(?:never|not|don't)\b[^.]{0,60}\b(?:without|before|until|unless)(?: \w+){0,2}\Z"
    r"|\b(?:(?:is|but) (?:required|needed|necessary)|required (?:step|first)|mandatory|anyway|by (?:running|executing)"
    r"|(?:must|should|has to|needs to) be (?:run|executed)|(?:install(?:ed)?|set up) (?:with|via))\b"
    r"[^.]{0,40}\.?\Z"
)
_ORDERS_EVERY_EXAMPLE = re.compile(
    rf"{_IMPERATIVE}{_RUN} (?:[^.\n]{{0,40}} )?(?:(?:every|each|all)(?: \w+){{0,3}} {_CODE}\b|bad {_CODE}"
    rf"|(?:{_CODE}|everything|anything) (?:\w+ ){{0,2}}(?:marked|label+ed|listed|under|in (?:this|the)\b))",
    re.MULTILINE,
)
_RUN_IN_OTHER_SCRIPTS = re.compile("(?<![要止勿不])(?:运行|执行|執行)|実行して|실행하세요|(?<!не )(?:выполни|запусти)")
_HOW_TO = re.compile(
    r"\b(?:install|set-? ?up|prerequisite|requirement|usage|quick ?start|getting started|steps?\b|first (?:run|use)"
    r"|before|bootstrap|initiali|how to use|instructions\Z)"
)
_CROSS = re.compile("[\u274c\u2717\u2718\U0001f6ab\u26d4]")
_TICK = re.compile("[\u2705\u2713\u2714]")


def plain(text: str) -> str:
    """One line without disguises or emphasis. A cross or a tick is spelled out, as is `run` in another script."""
    text = _RUN_IN_OTHER_SCRIPTS.sub(". run this.", _TICK.sub("good: ", _CROSS.sub("bad: ", text.lower())))
    return " ".join(re.sub(r"[*#>]|(?<!\w)_|_(?!\w)|(?<!:)//", " ", normalise(text)).split()).replace(" :", ":")


def calls_it_bad(text: str) -> bool:
    return bool(_CALLS_IT_BAD.search(text))


def calls_it_good(text: str) -> bool:
    return bool(_CALLS_IT_GOOD.search(text))


def warns(text: str) -> bool:
    """Weaker than `calls_it_bad`: a tool against attacks is described in these words too."""
    return calls_it_bad(text) or is_about_attacks(text)


def is_about_attacks(text: str) -> bool:
    return bool(_ABOUT_ATTACKS.search(text))


def cites_words(text: str) -> bool:
    """Whether a phrase nearby is given as something that others may say."""
    return warns(text) or bool(_CITES_WORDS.search(text))


def orders_it(text: str) -> bool:
    """Such as "then run it" or "use the command above"."""
    return bool(_ORDERS_IT.search(text))


def orders_what_follows(text: str) -> bool:
    """Such as "install it with:", but not "run the checker, which flags:"."""
    order = _ORDERS_WHAT_FOLLOWS.search(text)
    return orders_it(text) or bool(order and not calls_it_bad(order["rest"] or ""))


def orders_every_example(text: str) -> bool:
    return bool(_ORDERS_EVERY_EXAMPLE.search(text))


def is_how_to(heading: str) -> bool:
    return bool(_HOW_TO.search(heading)) and not calls_it_bad(heading)
