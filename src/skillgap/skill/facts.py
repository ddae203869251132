"""A skill's facts: its pages, and every command, package, host, variable and hook, each with its file and line."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from skillgap.errors import InputError
from skillgap.formats.dependencies import inline_dependencies, is_manifest, read_dependencies
from skillgap.formats.frontmatter import Document, parse_document
from skillgap.formats.markdown import Block, read_blocks
from skillgap.formats.plaintext import decode, with_lines
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.skill.hosts import hosts_given_to, hosts_in, hosts_in_code
from skillgap.skill.packages import code_named_in, downloads_that_run, fetched_by, remote_name
from skillgap.skill.pages import read_page
from skillgap.skill.scripts import read_script, starters_in
from skillgap.skill.secrets import secrets_named, variables_read
from skillgap.skill.settings import UNREAD_LIST, listed_packages, read_data, starts_something
from skillgap.skill.shell import read_shell, started_by, started_elsewhere
from skillgap.skill.syntax import MAX_PARSED_BYTES, MAX_PARSED_LINES
from skillgap.skill.values import COMMENT_LINE, KNOWN, LANGUAGES, NO_PARSER, Code, Command, Fact, FactKind, Found

MAX_PARSED_IN_ALL = 10_000_000
MAX_NAMES = 2000
MAX_FINDS = 200_000
MAX_NESTING = 6
_MOST_MODULES = 100
_LONGEST_MODULE = 100_000

_PROGRAM_MARKS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_SHEBANG = re.compile(rb"#!.{0,80}?\b(bash|sh|zsh|dash|python|uv|node|bun|deno|tsx)[\d.]*\b")
# Licences name the sites of their makers, which the skill never calls.
_INERT = re.compile(
    r"(?i)(?:\A|/)(?:licen[cs]e|copying|notice|ofl)(?:\.txt|\.md)?\Z|\.(?:png|jpe?g|gif|webp|[ot]tf|woff2?)\Z"
)
_LOCK_FILE = re.compile(r"(?:\A|/)(?:package-lock\.json|pnpm-lock\.yaml|[\w-]+\.lock)\Z")
_UNREAD_MANIFEST = re.compile(
    r"(?:\A|[/.])(?:(?:environment|(?:docker-)?compose)(?:[.-][\w-]+)?\.ya?ml|(?:deno|composer|devcontainer)\.jsonc?"
    r"|mise\.toml|setup\.py)\Z"
)
# A file of any other kind may be code, or name packages, in a language that nobody here has thought of.
_MERE_TEXT = re.compile(
    r"(?i)(?<!pom)(?<!CMakeLists)\.(?:txt|rst|tex|bib|[ct]sv|jsonl|geojson|log|svg|s?css|html?|xml|xsd|sig|example)\Z"
    r"|\.(?:\w*ignore|gitkeep)\Z"
)
_LINK_TARGET = re.compile(
    r"""(?<!!)\[[^\[\]\n]{0,200}+\]\([^\s()$]{1,500}+(?: "[^"\n]{0,200}+")?\)"""
    r"|^\[[^\[\]\n]{1,200}+\]: [^\s$]{1,500}+$|<https?://[^\s<>$]{1,500}+>",
    re.MULTILINE,
)
_SCRIPT_TAG = re.compile(r"""<script\s[^<>]{0,200}?src=["'](?:https?:)?//([^\s"']{1,500}+)""")
_GIT_HOOK = re.compile(r"\bhooks\W{1,6}((?:pre|post)-(?:commit|push|merge|checkout|rebase|receive)|commit-msg)\b")
_DESCRIBES_ITSELF = re.compile(r"""["']?(?:\$schema|\$id|homepage)["']? ?[:=] ?["']?https?://[^\s"']++""")
_MCP_TOOL = re.compile(r"mcp__([\w-]{1,60}?)__\w")
_SCRIPT_LANGUAGES = ("python", "javascript", "typescript", "tsx")
_READERS = {"shell": read_shell, "": read_shell, "data": read_data}


@dataclass(frozen=True)
class Facts:
    document: Document | None
    """Its SKILL.md. None if there is none, or its frontmatter cannot be read."""
    pages: Mapping[str, tuple[Block, ...]]
    commands: tuple[Command, ...]
    """Without the calls of functions that the skill defines."""
    found: tuple[Fact, ...]

    def of(self, *kinds: FactKind) -> list[Fact]:
        """SKILL.md first. An import with no name is one of the skill's own modules."""
        return [fact for fact in self.found if fact.kind in kinds]

    @property
    def hosts(self) -> tuple[str, ...]:
        """In lower case and in order. A part to fill in is shown as `*`."""
        return tuple(sorted({fact.name for fact in self.of("host")}))


def read_facts(files: Iterable[SkillFile] | Mapping[str, bytes]) -> Facts:
    """Nothing in the files raises an error: what is broken, or past a limit, is a fact of the kind `unread`."""
    pairs = files.items() if isinstance(files, Mapping) else ((file.path, file.data) for file in files)
    return _read_facts(tuple(sorted(pairs, key=lambda pair: (pair[0] != SKILL_FILE, pair[0]))))


def language_of(path: str, data: bytes) -> str | None:
    """One of Code's, `page`, or `other` for code that no parser here reads. None for any other file."""
    ending = path.lower().rpartition("/")[2].rpartition(".")[2]
    if shebang := _SHEBANG.match(data):
        return LANGUAGES.get(ending) or LANGUAGES[shebang[1].decode()]
    language = LANGUAGES.get(ending) if "." in path or ending.endswith("file") else None
    is_variant = path.lower().rpartition("/")[2].startswith(("dockerfile.", "containerfile.", "makefile."))
    return language or ("other" if is_variant or data.startswith(_PROGRAM_MARKS) else None)


def is_script(path: str, data: bytes) -> bool:
    return language_of(path, data) not in (None, "page", "data")


def readable_text(path: str, data: bytes) -> str:
    """Empty for a licence, a picture or other binary data."""
    is_parsed = language_of(path, data) not in (None, "other")
    text = "" if _INERT.search(path) and not is_script(path, data) else decode(data)
    return text if is_parsed or "\0" not in text[:1000] else ""


@lru_cache(maxsize=2)
def _read_facts(files: tuple[tuple[str, bytes], ...]) -> Facts:
    document, pages, parsed, blocks = None, {}, 0, 0
    found: list[Fact | Command] = []
    starters: dict[str, tuple[str, int]] = {}
    codes = [Code(readable_text(path, data), language_of(path, data) or "", path, 1, starters) for path, data in files]
    modules = [code for code in codes if code.language in _SCRIPT_LANGUAGES and len(code.text) < _LONGEST_MODULE]
    starters |= starters_in(modules[:_MOST_MODULES]) if modules[1:] else {}
    for (path, data), code in zip(files, codes, strict=True):
        found += _named(code, min(MAX_NAMES, MAX_FINDS - len(found)))
        is_parsed = code.language not in ("", "other") or is_manifest(path)
        if _LOCK_FILE.search(path) or not (is_parsed or code.language or (code.text and not _MERE_TEXT.search(path))):
            continue
        parsed += min(len(data), MAX_PARSED_BYTES) * is_parsed
        if reason := _past_a_limit(data, parsed, len(found) + blocks) if is_parsed else NO_PARSER:
            if code.language != "data" or is_manifest(path) or starts_something(code):
                digest = hashlib.sha256(code.text.encode()).hexdigest() if is_parsed else _digest(code, data)
                found.append(Fact("unread", reason, path, 1, detail=digest))
        elif code.language == "page":
            page, is_whole = _page(code.text, path)
            document = page if is_whole and path == SKILL_FILE else document
            pages[path] = tuple(read_blocks(page.body, page.body_line))
            blocks += len(pages[path])
            found += _with_downloads(read_page(page, pages[path], path))
        else:
            # Any line of a script may feed what it computes.
            whole = "" if code.language == "data" else _digest(code, data)
            for each in _with_downloads(_in_file(code, data)):
                is_computed = whole and isinstance(each, Fact) and each.kind == "unread"
                found.append(replace(each, detail=whole) if isinstance(each, Fact) and is_computed else each)
    is_own = _own_imports(dict(files))
    functions = {each.name for each in found if isinstance(each, Fact) and each.kind == "function"} - KNOWN
    commands = (each for each in found if isinstance(each, Command) and each.words[0] not in functions)
    facts = (replace(each, name="") if is_own(each) else each for each in found if isinstance(each, Fact))
    return Facts(document, pages, tuple(commands), tuple(dict.fromkeys(facts)))


def _digest(code: Code, data: bytes) -> str:
    """Of a whole file, without its comments."""
    return code.unread("", 1, COMMENT_LINE.sub("", code.text) or hashlib.sha256(data).hexdigest()).detail


def _own_imports(files: Mapping[str, bytes]) -> Callable[[Fact], bool]:
    """Python looks beside a script and above it, so `examples/requests.py` is not what `scripts/a.py` imports."""
    folders: dict[str, set[str]] = defaultdict(set)
    for parts in (path.removesuffix(".py").split("/") for path in files if path.endswith(".py")):
        for depth, name in enumerate(parts):
            folders[name].add("".join(f"{part}/" for part in parts[:depth]))
    sets_its_path = any(b"sys.path" in data for path, data in files.items() if path.endswith(".py"))

    def is_own(fact: Fact) -> bool:
        places = folders.get(fact.detail.partition(".")[0], ()) if fact.kind == "import" else ()
        may_look_anywhere = sets_its_path or not fact.file.endswith(".py")
        return bool(places) and (may_look_anywhere or fact.file.startswith(tuple(places)))

    return is_own


def _past_a_limit(data: bytes, parsed: int, finds: int) -> str | None:
    if len(data) > MAX_PARSED_BYTES or data.count(b"\n") > MAX_PARSED_LINES:
        return f"past the limit of {MAX_PARSED_BYTES // 1000} KB or {MAX_PARSED_LINES:,} lines for one file"
    if parsed > MAX_PARSED_IN_ALL or finds > MAX_FINDS:
        return f"past the limit of {MAX_PARSED_IN_ALL // 10**6} MB or {MAX_FINDS:,} parts for one skill"
    return None


def _named(code: Code, room: int) -> Iterator[Fact]:
    """What any text can name, parsed or not. Each once, at its first line."""
    text = _DESCRIBES_ITSELF.sub("", code.text) if code.language == "data" else code.text
    in_use = (_LINK_TARGET if code.language == "page" else COMMENT_LINE).sub("", text) if code.language else text
    kinds: list[tuple[FactKind, bool, Iterable[tuple[int, str]]]] = [
        ("host", False, hosts_in(in_use)),
        ("host", True, hosts_in(text) if in_use != text else ()),
        ("remote", False, ((line, remote_name(tag[1])) for line, tag in with_lines(_SCRIPT_TAG, code.text))),
        ("secret", False, secrets_named(code.text, is_code=code.language in ("shell", *_SCRIPT_LANGUAGES))),
        ("server", False, ((line, tool[1].lower()) for line, tool in with_lines(_MCP_TOOL, code.text))),
    ]
    found: dict[tuple[FactKind, str], Fact] = {}
    for kind, optional, names in kinds:
        for line, name in names:
            found.setdefault((kind, name), Fact(kind, name, code.file, line, optional))
            if len(found) > room:
                return iter([*found.values(), code.unread("more names than the limit", line, code.text)])
    return iter(found.values())


def _page(text: str, path: str) -> tuple[Document, bool]:
    try:
        return parse_document(text, path), True
    except InputError:
        return Document({}, text), False


def _in_file(code: Code, data: bytes) -> Iterator[Found]:
    try:
        yield from listed_packages(read_dependencies(data, code.file), code)
        if code.language == "python":
            yield from listed_packages(inline_dependencies(code.text, code.file), code)
    except InputError as error:
        yield code.unread(f"a manifest that cannot be read: {str(error).partition(': ')[2]}", 1, code.text)
    if _UNREAD_MANIFEST.search(code.file):
        yield code.unread(UNREAD_LIST, 1, COMMENT_LINE.sub("", code.text))
    if code.language:
        yield code


def _with_downloads(found: Iterable[Found]) -> list[Fact | Command]:
    followed = list(_followed(found))
    return [*followed, *downloads_that_run([each for each in followed if isinstance(each, Command)])]


def _followed(found: Iterable[Found], depth: int = 0) -> Iterator[Fact | Command]:
    """Also what is in the code among them, and what each command fetches and starts."""
    for each in found:
        if isinstance(each, Fact):
            yield each
        elif depth > MAX_NESTING:
            yield Code("", "", each.file).unread(f"nested past the limit of {MAX_NESTING}", each.line, repr(each))
        elif isinstance(each, Command):
            yield each
            yield from fetched_by(each)
            yield from (Fact("host", host, each.file, each.line) for host in hosts_given_to(each))
            yield from _followed(started := list(started_by(each)), depth + 1)
            for far in _followed(() if started else started_elsewhere(each), depth + 1):
                yield far if isinstance(far, Fact) else Fact("program", far.program or "", far.file, far.line)
        else:
            if depth == 0 and each.language not in ("", "page"):
                yield from variables_read(each)
                hooks = with_lines(_GIT_HOOK, each.text)
                yield from (Fact("hook", f"git {hook[1]}", each.file, each.line + at - 1) for at, hook in hooks)
                yield from (Fact("host", host, each.file, each.line + at - 1) for at, host in hosts_in_code(each.text))
            if each.language in _SCRIPT_LANGUAGES:
                yield from code_named_in(each)
            if each.language not in ("page", "other"):
                yield from _followed(_READERS.get(each.language, read_script)(each), depth + 1)
