"""Whether a skill is a job to run on a schedule, and what the operator must provide before it is switched on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

from skillgap.formats.markdown import read_blocks
from skillgap.judge.needs.assess import secrets_of
from skillgap.judge.needs.reading import SkillText, read_skill_text
from skillgap.judge.needs.wording import Passage
from skillgap.model.skills import SkillFile
from skillgap.skill.syntax import MAX_PARSED_BYTES
from skillgap.vocabulary import ClosingCue, Cue

_AEON_RUN = re.compile(r"\./notify\b|\$\{(?:var|today)\}|\bmemory/logs/")
_RHYTHM = Cue(
    r"\A(\S{1,20} ){0,2}(hourly|daily|nightly|weekly|monthly)|periodically|on a (cron|schedule)|since the last run",
    "per run|(past|last) 24 ?h(ours)?",
    r"(hourly|daily|nightly|weekly|monthly|scheduled) (\S{1,20} )?"
    "(digest|report|summary|brief|check|scan|review|job|run)",
    r"(every|each|once an?) (\d+ )?(minute|hour|morning|evening|night|day|week|month)s?",
)
_WATCHING = Cue(r"\A(monitor|watch|track|poll)(s|es)?|digest|briefing|round-?up|watch-?list|trending")
_NAME_OF_A_WATCHER = re.compile(r"[ -](?:monitor|watch|watcher|tracker|digest|alerts?)\Z")
_DELIVERY = Cue(
    "notif(y|ies|ication)|alerts?|outputs?",
    r"(send|post|write|save|append|deliver)s? (\S{1,20} ){0,4}(digest|summary|report|brief)",
)
_WAITS_FOR_A_PERSON = Cue(
    "(ask|prompt|interview)s? the user|wait for (the )?(user|confirmation)|confirm with the user|askuserquestion"
)
_MANUAL = Cue("api|sdk|cli|reference|library|toolkit")

_VAR = "${var}"
_VAR_IS_REQUIRED = Cue("(?<!not )required(?! (for|when|if|only))|must be (set|given|provided)")
_CALLED_OPTIONAL = Cue("optional|if empty")
_GIVING_UP = Cue("abort|exit|stop|end|fail|skip this skill")
_WITHOUT_VAR = re.compile(r"\$\{var\}\W{1,3}(?:is )?(?:empty|unset|blank|not set)[,:](.{0,130})")

_DATA_FILE = re.compile(
    r"(?<![\w/.${}<>*-])(?:~/|\./)?(?:[\w.-]{1,60}+/){0,5}[\w-]{1,60}+\.(?:ya?ml|json|toml|txt|csv|md)\b"
)
_SETTINGS_NAME = Cue(r"config\w{0,7}|settings|watch\w{0,5}|tracked|feeds|sources|accounts|targets|portfolio")
_SETTINGS_HEADING = Cue("config|configuration|watch-?list|setup")
_SETTINGS_LANGUAGES = frozenset({"yaml", "yml", "json", "toml"})
# What a skill keeps between runs, and what every repository or project has.
_NO_SETTINGS = re.compile(
    r"\b(?:state|cache|seen|history|logs?|output|tmp|example|sample|references?|assets|templates?|yyyy|github|vscode)\b"
)
_READ_FROM = ClosingCue("reads?|loads?|parse|cat|from|in", words_after=3)
_WRITTEN_TO = ClosingCue("writes?|append|save|overwrite|update|persist|rewrite|generates?|store", words_after=7)
_WHEN_ABSENT = Cue("missing|absent|(doesn't|does not) exist|not (present|found)")
_BLANK_FORM = Cue("templates?|placeholders?|scaffold")
_MANAGES_WITHOUT = Cue(
    r"optional(ly)?|if (\S{1,80} )?(exists|(is )?present)|bootstrap|create|seed|defaults?|derive|infer",
    "fall(s|ing)?[ -]?back",
)


@dataclass(frozen=True)
class ToConfigure:
    kind: Literal["var", "file", "section", "secret"]
    name: str
    optional: bool = False

    def __str__(self) -> str:
        if self.kind == "section":
            return f"the example under its {self.name} heading"
        return "`var` in its line of aeon.yml" if self.kind == "var" else f"the {self.kind} {self.name}"


def is_scheduled_job(files: Sequence[SkillFile]) -> bool:
    """A job says what to do when nobody has asked. In doubt it is a reference, which never starts by itself."""
    text = read_skill_text(files)
    if text is None:
        return False
    document, summary = text.document, text.summary
    if any(document.aeon_field(key) for key in ("schedule", "cron")) or _AEON_RUN.search(document.body):
        return True
    watches = _WATCHING.search(summary) or _NAME_OF_A_WATCHER.search(document.text("name").lower())
    has_a_rhythm = _RHYTHM.search(summary)
    if not (has_a_rhythm or watches) or text.only_advises or _MANUAL.search(summary):
        return False
    # The skill's passages would have its code parsed too.
    prose = " ".join(block.text for block in read_blocks(document.body[:MAX_PARSED_BYTES]) if block.kind != "code")
    return bool(has_a_rhythm or _DELIVERY.search(f"{summary} {prose}")) and not _WAITS_FOR_A_PERSON.search(prose)


def things_to_configure(files: Sequence[SkillFile]) -> tuple[ToConfigure, ...]:
    """The required ones first. Whether the repository already has a file or a secret is for the caller to see."""
    text = read_skill_text(files)
    if text is None:
        return ()
    sentences = [passage for passage in text.passages if passage.language is None]
    settings = list(_settings_files(sentences, {PurePosixPath(file.path).name for file in files}))
    if not settings and is_scheduled_job(files):
        settings = _settings_sections(text)
    secrets = (ToConfigure("secret", need.name, need.optional) for need in secrets_of(files))
    things = (*_var(text), *settings, *secrets)
    return tuple(sorted(things, key=lambda thing: thing.optional))


def _var(text: SkillText) -> Iterator[ToConfigure]:
    """Aeon puts the `var` of the skill's schedule line in place of `${var}`."""
    if _VAR not in text.document.body:
        return
    introduction = next(line for line in text.document.body.lower().split("\n") if _VAR in line)
    demand = _VAR_IS_REQUIRED.search(introduction)
    is_demanded = demand and not _CALLED_OPTIONAL.search(introduction[: demand.start()])
    gives_up = any(
        _GIVING_UP.search(then) for each in text.passages for then in _WITHOUT_VAR.findall(each.text.lower())
    )
    yield ToConfigure("var", "var", optional=not (is_demanded or gives_up))


def _settings_files(sentences: list[Passage], own_files: set[str]) -> Iterator[ToConfigure]:
    places: dict[str, list[int]] = defaultdict(list)
    for index, sentence in enumerate(sentences):
        for path in _DATA_FILE.findall(sentence.text):
            places[path].append(index)
    short_forms = {path[index + 1 :] for path in places for index, mark in enumerate(path) if mark == "/"}
    for path, indexes in places.items():
        if path in short_forms or PurePosixPath(path).name in own_files:
            continue
        if _holds_settings(path, [sentences[index] for index in indexes]):
            # What happens without the file is often said in the next sentence.
            nearby = [each.text.lower() for index in indexes for each in sentences[index : index + 2]]
            gives_up = any(_WHEN_ABSENT.search(text) and _GIVING_UP.search(text) for text in nearby)
            insists = gives_up or any(map(_BLANK_FORM.search, nearby))
            yield ToConfigure("file", path, optional=not insists and any(map(_MANAGES_WITHOUT.search, nearby)))


def _settings_sections(text: SkillText) -> list[ToConfigure]:
    """A job that shows its settings and names no file for them would run on the example's values."""
    blocks = (block for block in text.passages if block.language in _SETTINGS_LANGUAGES and block.headings)
    found = ((_SETTINGS_HEADING.pattern.fullmatch(block.headings[-1]), block.is_optional) for block in blocks)
    return list(dict.fromkeys(ToConfigure("section", name[0], optional) for name, optional in found if name))


def _holds_settings(path: str, sentences: list[Passage]) -> bool:
    words = re.sub(r"[\W_]+", " ", path.lower())
    # Names in capitals are those of notes, such as MEMORY.md.
    if _NO_SETTINGS.search(words) or PurePosixPath(path).stem.isupper():
        return False
    lead_ups = [sentence.text.partition(path)[0].lower() for sentence in sentences]
    is_read = any(map(_READ_FROM.search, lead_ups))
    is_written = any(map(_WRITTEN_TO.search, lead_ups))
    is_named_so = bool(_SETTINGS_NAME.search(words))
    under_settings = any(_SETTINGS_HEADING.search(heading) for each in sentences for heading in each.headings[-1:])
    if "/" not in path:
        # A bare name is most often a file of the project at hand.
        return is_named_so and is_read and under_settings
    if is_named_so:
        return is_read or not is_written
    is_kept_by_hand = under_settings or path.endswith((".yml", ".yaml", ".toml"))
    return is_kept_by_hand and is_read and not is_written
