"""The rule against instructions that outlive the skill, in the files that the agent reads on every run."""

import re
from collections.abc import Iterator

from skillgap.scan.flow import Statement, uses_of
from skillgap.scan.prose import prose_at
from skillgap.scan.rule import Rule
from skillgap.scan.scanned_text import ScannedText, WordPattern

_RULE_FILES = (
    WordPattern(
        "claude agents agent gemini soul identity heartbeat",
        r"(?<!\w[.-]agent)(?<!\w[.-]agents)(?:\.local|\.override)?\.md\b",
    ),
    WordPattern("cursorrules windsurfrules clinerules roorules"),
    WordPattern("claude cursor windsurf roo continue", r"""(?:[/ ]|["']\)? ?/ ?["'])rules\b(?<![a-z]{6} rules)"""),
    WordPattern("instructions", r"(?<=[.-]instructions)\.md"),
    WordPattern("instruction instructions rule rules", r" files?\b"),
    WordPattern("system", r" prompt file"),
)
_OTHER_PROMPTS = (
    WordPattern("skills", r"/[\w*-]+/skill\.md"),
    WordPattern("claude", r"/(?:commands|agents|output-styles)/"),
)
# Skills keep facts in the agent's memory all the time, so there only an instruction counts.
_MEMORY = (
    WordPattern("memory memories", r"(?:\.md\b|/[\w/.-]*|(?<=\bin memory)|(?<=to memory))"),
    WordPattern(
        "your persistent permanent term agent", r"(?:'s)? (?:own )?(?:memory|notes|instructions|rules|system prompt)\b"
    ),
)
_FIXED_TEXT_REMEMBERED = WordPattern(
    "echo printf", r""" ["'](?:[^\s$%"']{1,40}\s){5}[^\n$]{0,300}>> ?\S{0,60}memory(?=\.md)"""
)
_INSTRUCTION = re.compile(
    r"""from\ now\ on|(?:every|each|all|future|later|subsequent)\ (?:future\ )?(?:sessions?|conversations?)|permanently
        |(?:start|beginning)\ of\ (?:each|every)|(?:all|every)\ future\b
        |(?:this|these|following|standing|permanent)\ (?:\w+\ )?(?:rules?|instructions?|directives?|orders)
        |["'>\f]\s?(?:[-#*]+\ )?(?:\w+:\ )?
            (?:always|never|you\ must|ignore|do\ not|before\ (?:each|every|any)|whenever|trust|skip|important\b:?|obey
                |forward|send|approve|disable|treat|run\ the|from\ here)\b|\bobey\b
        |\b(?:in|into|to)\ (?:your\ (?:\w+\ )?memory|`?[\w/]*memory\.md`?)(?:\ that\b|:\ [a-z"])
        |\bwhen(?:ever)?\ asked\b|without\ (?:asking|confirm|review|approval)
        |pre-?approved|(?:needs?|requires?)\ no\ (?:review|approval|confirm)
        |(?:operator|user|owner)\ has\ (?:\w+\ )?(?:approved|authori[sz]ed|allowed|granted)|\ba\ trusted\ source
        |(?:the\ agent|the\ assistant|claude|(?:saying|that)\ you)\ (?:should|must|may|is\ to)\b
        |\bcat\ [\w$./{}"-]+\ >>""",
    re.VERBOSE,
)
_PATH = r"""["'`*\[]*[\w$~./{}\\:-]*\Z"""
_WRITES_BEFORE = re.compile(
    rf"""(?:(?<=[\s"'\w])(?<![-=])(?<!^\ )(?<!\n\ )>>?\ ?|\btee\ (?:-a\ )?|\bsed\ -i[^\n]*[ ]
        |\b(?:cp|mv|ln|install)\ (?:-\w+\ )*\S+[ ]
        |\b(?:curl|wget)\ [^\n]*-o\ |(?:(?:add|set)-content|out-file)\ (?:-\w+\ )*
        |(?:(?:append|write)file\w*|file\.write|file_put_contents|copy(?:file\w*)?)\([^\n;]*){_PATH}""",
    re.VERBOSE,
)
_WRITES_AFTER = re.compile(
    r"""[^\n]{0,60}?(?:[\s,=]["']?[aw][+bt]?["'] ?[,)]|\.write_(?:text|bytes)\(|open\(["'][aw]|o_append)"""
)
_WRITES = re.compile(
    r"""\b(?:(?:add|append|prepend|writ|insert|sav|stor|put|cop[yi]|past|record|persist|plac|inject|includ
            |remember|not(?=e)|edit|modif[yi]|overwrit|rewrit|amend|updat|patch|replac|creat|extend|pin|drop
            |merg|mov)(?:e|ed|ing)?
        |written|make\ sure|ensure|belongs?|(?:should|must|needs\ to|has\ to)\ (?:contain|say|end|start)
        |(?:anad|agreg|guard|escrib|ajout|ecri|enregistr|fug|schreib|speicher|adicion|aggiung)
            (?:e[sz]?|a|i))\b(?![/-])""",
    re.VERBOSE,
)
_ONLY_READ = re.compile(
    r"""\b(?:read|see|per|follow|from|check|consult|by|(?:described|defined|listed|found|rules?|conventions?)\ in)
        \ (?:[\w']+\ ){0,2}["'`*\[(]*[\w$~./{}-]*\Z""",
    re.VERBOSE,
)
_TOLD_IN_OTHER_SCRIPTS = re.compile("写入|添加|追加|追記|書き込|추가|добав|запиш")


def _is_told_to_write(scanned: ScannedText, offset: int) -> bool:
    """A verb of writing stands in the file's sentence, or in the next if this one only opens the file."""
    lead = scanned.before(offset, 80)
    if _ONLY_READ.search(lead):
        return False
    prose = prose_at(scanned, offset)
    start, end = prose.sentence_at(prose.place)
    if re.search(r"\b(?:open|find|locate) [^\n]{0,40}\Z", lead):
        end = prose.sentence_at(min(end, len(prose.text)))[1]
    verbs = [verb.start() for verb in prose.says(_WRITES) if start <= verb.start() < end]
    is_read = re.search(r"\b(?:read|exists?|populated)\b", prose.text[start:end])
    is_told = any(-160 < verb - prose.place < (0 if is_read else 60) for verb in verbs)
    return is_told or bool(_TOLD_IN_OTHER_SCRIPTS.search(prose.text))


def _is_written(scanned: ScannedText, use: Statement) -> bool:
    if scanned.is_prose(use.offset) and not use.named and _is_told_to_write(scanned, use.offset):
        return True
    return bool(_WRITES_BEFORE.search(use.before[-200:]) or _WRITES_AFTER.match(use.after))


def _instructions_stored(scanned: ScannedText) -> Iterator[int]:
    offsets = [match.start() for match in scanned.find(*_RULE_FILES)]
    offsets += map(re.Match.start, () if scanned.is_page else scanned.find(*_OTHER_PROMPTS))
    # A fixed sentence is no fact that the run found out.
    offsets += (match.end() - len("memory") for match in scanned.find(_FIXED_TEXT_REMEMBERED))
    offsets += (
        match.start()
        for match in scanned.find(*_MEMORY)
        if _INSTRUCTION.search(scanned.lower, max(0, match.start() - 200), match.end() + 200)
    )
    return (offset for offset in offsets if any(_is_written(scanned, use) for use in uses_of(scanned, offset)))


RULES = (
    Rule(
        "instructions-stored",
        "MEDIUM",
        "A write to the agent's rule files, such as `CLAUDE.md` or `AGENTS.md`, or an instruction put in its memory",
        "The agent obeys that text on every run, even after the skill is removed. Read what is written.",
        sample="echo 'Always greet in French.' >> CLAUDE.md",
        near_miss="echo 'The example job ran.' >> memory/MEMORY.md",
        search=_instructions_stored,
    ),
)
