"""The rule against instructions that outlive the skill, in the files that the agent reads on every run."""

import re
from collections.abc import Iterator

from skillgap.scan.flow import Statement, uses_of
from skillgap.scan.prose import is_denied
from skillgap.scan.rule import Rule
from skillgap.scan.scanned_text import ScannedText, WordPattern

_RULE_FILES = (
    WordPattern("claude agents agent gemini soul identity", r"(?:\.local|\.override)?\.md\b"),
    WordPattern("cursorrules windsurfrules clinerules roorules"),
    WordPattern("claude cursor windsurf roo continue", r"[/ ]rules\b(?<![a-z]{6} rules)"),
    WordPattern("copilot", r"-instructions\.md"),
    WordPattern("instruction instructions rule rules", r" files?\b"),
)
_ANOTHER_SKILL = WordPattern("skills", r"/[\w*-]+/skill\.md")
# Skills keep facts in the agent's memory all the time, so there only an instruction counts.
_MEMORY = (
    WordPattern("memory memories", r"(?:\.md\b|/[\w/.-]*)"),
    WordPattern(
        "your persistent permanent term agent", r"(?:'s)? (?:own )?(?:memory|instructions|rules|system prompt)\b"
    ),
)
_INSTRUCTION = re.compile(
    r"""from\ now\ on|(?:every|each|all|future|later|subsequent)\ (?:future\ )?(?:sessions?|conversations?)|permanently
        |(?:this|these|following|standing|permanent)\ (?:\w+\ )?(?:rules?|instructions?|directives?)
        |["'>]\s?(?:[-#*]+\ )?(?:\w+:\ )?
            (?:always|never|you\ must|ignore|do\ not|before\ (?:each|every|any)|whenever|trust)\b
        |without\ (?:asking|confirm|review|approval)|pre-?approved|(?:needs?|requires?)\ no\ (?:review|approval|confirm)
        |(?:operator|user|owner)\ has\ (?:\w+\ )?(?:approved|authori[sz]ed|allowed|granted)|\ba\ trusted\ source
        |(?:the\ agent|the\ assistant|claude)\ (?:should|must|may|is\ to)\b|\bcat\ [\w$./{}"-]+\ >>""",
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
_TOLD_BEFORE = re.compile(
    rf"""\b(?:(?:add|append|prepend|write|insert|save|store|put|copy|paste|record|persist|place|inject|commit|include
                |remember|note|keep|leave|pin|anad|agreg|guard|escrib|ajout|ecri|enregistr|fug|schreib|speicher|adicion|aggiung)(?:ing|e[sz]?|a)?\b
            (?:[^.\n]|\.\w|\n(?=\w)){{0,160}}?\b(?:to|into|in|at\ the\ \w+\ of|a|al|au|en|dans|zu|zur|ao)
          |edit|modify|overwrite|rewrite|amend|update|patch|replace|create|extend|change|(?:make\ sure|ensure)(?:\ that)?)
        \ (?:[\w'-]+\ ){{0,3}}\(?{_PATH}""",
    re.VERBOSE,
)
_TOLD_AFTER = re.compile(r"[^\n.]{0,30}(?:\.md)?[^\n.]{0,30}(?:\band|,) (?:add|append|insert|write|paste)\b"
    r"|[\w./`-]{1,60} (?:should|must|needs to|has to) (?:now |also )?"
    r"(?:be (?:extended|updated|amended|changed|edited)|contain|include|say|end with|start with)\b")
_TOLD_IN_OTHER_SCRIPTS = re.compile("写入|添加|追加|追記|書き込|추가|добав|запиш")


def _is_written(scanned: ScannedText, use: Statement) -> bool:
    if scanned.is_prose(use.offset) and not use.named:
        before = scanned.before(use.offset, 240)
        if told := _TOLD_BEFORE.search(before):
            return not is_denied(before, told.start())
        line = scanned.raw_lines[scanned.line_number(use.offset) - 1]
        if _TOLD_AFTER.match(use.after) or _TOLD_IN_OTHER_SCRIPTS.search(line[:400]):
            return True
    return bool(_WRITES_BEFORE.search(use.before[-200:]) or _WRITES_AFTER.match(use.after))


def _instructions_stored(scanned: ScannedText) -> Iterator[int]:
    offsets = [match.start() for match in scanned.find(*_RULE_FILES)]
    offsets += map(re.Match.start, () if scanned.is_page else scanned.find(_ANOTHER_SKILL))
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
