"""The findings in code. Parsing is slow, so it waits until the text has the words for something to find."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from skillgap.scan import network
from skillgap.scan.scanned_text import Hit, ScannedText, WordPattern, Words, key_word
from skillgap.scan.tables import RULE_BY_ID, commands_in, may_name, places_in

_NETWORK = (
    WordPattern(
        "curl secretcurl wget iwr irm webrequest restmethod bitstransfer certutil bitsadmin aria2c", r"""["']?[ \v]"""
    ),
    WordPattern(
        "nc ncat netcat socat telnet dig nslookup ssh scp rsync rclone gsutil aws sendmail mail gh",
        r"""["']? [^\n]{0,200}?(?: -|\w\.\w|[$:])|(?<=gh) """,
    ),
    WordPattern("fetch urlopen urlretrieve downloadstring downloadfile websocket fsockopen contents axios got", r"\("),
    WordPattern(
        "requests httpx axios http https socket smtplib net tcpsocket sock client session dns", r"(?:\.|::)\w+\("
    ),
    WordPattern("http https", r"""://[^\s"'`]{1,300}?(?:\$|\{|%s|["'] ?\+)"""),
    WordPattern("tcp udp", "/"),
)
_RUNS = (
    WordPattern(
        "sh bash zsh ksh dash fish shell python python3 node deno bun perl ruby php pwsh powershell source",
        r"(?<!`sh)(?<!`bash)(?: [-</$~.\"']| \S+\.\w)",
    ),
    WordPattern(
        "eval exec execsync execfile spawn system popen getoutput loads dup2 function import require",
        r"""[()]|(?<!import) ["'`$]""",
    ),
    WordPattern("iex subprocess expression vm chmod process"),
)
_PIPE_TO_A_PROGRAM = re.compile(
    r"""\|[\s"'(&]*+(?:[\w/=$-]+ ){0,4}?[\w/${]*?(?:sh|shell|python[\d.]*|node|perl|ruby|php|deno|bun|stdin)\b"""
)
_LOCAL_PROGRAM = re.compile(r"<\(|[ \n;]\./")
_SECRETS = WordPattern(
    "token key secret secrets password pat mnemonic phrase",
    "|".join(rf"(?<=[_${{].{{{length}}})" for length in (3, 5, 6, 7, 8)),
)
_PRINTS_A_TOKEN = WordPattern("gh access", " auth |-token")
_ALWAYS_READ = (
    WordPattern(
        "environ env",
        r"""(?:(?<=environ)|(?<=[a-z]\.env)|(?<=[%\['"]env))(?![\["'.?]?\w|\[["'])|(?:\.|::)(?:copy|items|va|to|each)""",
    ),
    WordPattern("env set export declare", r"(?<![\w.-]env)(?: -\w)? ?[>)`]| ?\| ?\w"),
    WordPattern("printenv compgen getenv", r"(?!\([^)])"),
    WordPattern(
        "rm rmdir rd del shred srm remove",
        r"""(?:-item)?(?= |["'][ ,])[^\n]{0,200}?(?:[ "'\v][/~$*.+%{]|c:|-force|["'], ?[a-z])""",
    ),
    WordPattern("find", r" [^\n]{0,200}(?:-delete|\b(?:rm|shred)\b)"),
    WordPattern("encrypt rmtree rmsync rmdirsync removeall rimraf rm unlink unlinksync", r"\("),
    WordPattern(
        "for xargs while",
        r"(?: \(?(?:const |let )?\w+ (?:in|of) |(?<=xargs)| read)(?s:.{0,300}?)[ .](?:delete|rb|rm|terminate|destroy)",
    ),
    WordPattern("git", r" (?:-c \S+ )?(?:push|remote (?:add|set-url)) "),
    WordPattern("skills", r"/[\w*-]+/skill\.md(?=[\"'\n])"),
    WordPattern("tcp udp", "(?<=/dev/...)"),
)
_WRITES = re.compile(r"[>=(]|\b(?:tee|cp|mv|ln|sed|install|in|out-file|add-content|set-content|truncate|rm|curl|wget) ")
_DELETES = re.compile(r"\b(?:rm|rd|del|srm|shred|remove|unlink|rimraf|find)")
_FORK_BOMB = re.compile(r"\(\)\s?\{\s{0,3}([\w:]{1,20})\s?\|\s?\1\s?&")
_COLLECTOR = WordPattern(" ".join(re.split("[.-]", host)[0] for host in network.COLLECTORS), r"(?:-free)?\.\w+")


def hits_in_code(scanned: ScannedText, unnamed: Mapping[str, int]) -> Iterator[Hit]:
    """`unnamed` are the hosts whose service no page names, each with its offset."""
    places = places_in(scanned)
    yield from _named(scanned, places)
    if suspects := sorted({*_suspects(scanned, places), *unnamed.values()}):
        # Imported here, since most texts need no parser.
        from skillgap.scan.flow.reading import trace_of

        trace = trace_of(scanned, suspects)
        sent = {hit.line for hit in trace.hits if hit.rule in ("environment-sent", "credentials-sent")}
        yield from (hit for hit in trace.hits if hit.rule != "secrets-gathered" or hit.line not in sent)
        yield from (Hit("upload-unannounced", line) for host, line in trace.uploads.items() if host in unnamed)


def _suspects(scanned: ScannedText, places: list[tuple[str, str]]) -> Iterator[int]:
    """The offsets at which a finding may start. This only saves time, so it errs on the side of too many."""
    commands = list(commands_in(scanned))
    sends = any(scanned.find(*_NETWORK))
    runs = (sends or any(entry.effect == "decoded" for entry, _ in commands)) and _may_run_text(scanned)
    for entry, name in commands:
        is_a_finding = entry.effect in RULE_BY_ID or entry.effect == "search"
        may_lead_to_one = runs if entry.effect in ("decoded", "download") else sends and entry.effect != "listing"
        if is_a_finding or may_lead_to_one:
            yield from _where(scanned, name, entry.may_be_in)
    for effect, part in places:
        act = _WRITES if effect in RULE_BY_ID else _DELETES if effect.startswith("deleted") else None
        for place in _where(scanned, part, partial(may_name, part)) if act or sends else ():
            if not (act and scanned.is_page) or act.search(scanned.before(place, 100).rpartition("\n")[2]):
                yield place
    patterns = (*_ALWAYS_READ, *((_SECRETS, _PRINTS_A_TOKEN) if sends else ()), *(_NETWORK if sends and runs else ()))
    yield from (match.start() for match in scanned.find(*patterns))


def _may_run_text(scanned: ScannedText) -> bool:
    return any(scanned.find(*_RUNS)) or any(mark.search(scanned.lower) for mark in (_PIPE_TO_A_PROGRAM, _LOCAL_PROGRAM))


def _where(scanned: ScannedText, name: str, may_be_in: Callable[[Words], bool]) -> Iterator[int]:
    """A page says much else, so there the other words must stand in the same paragraph or block as the name."""
    for place in scanned.places_of(key_word(name)):
        if not scanned.is_page or may_be_in(scanned.words_near(place)):
            yield place


def _named(scanned: ScannedText, places: list[tuple[str, str]]) -> Iterator[Hit]:
    """What is a finding wherever it stands."""
    for effect, part in places:
        rule = "credential-file" if effect == "credentials" else effect.removeprefix("named ")
        ending = r"/?(?![\w/.-])" if part.endswith("$") else r"\w*+(?!\.pub)"
        for match in re.finditer(re.escape(part.rstrip("$")) + ending, scanned.lower) if rule != effect else ():
            scanned.budget.spend()
            yield scanned.hit(rule, match.start())
    for match in scanned.find(_COLLECTOR):
        if match[0] in network.COLLECTORS and scanned.before(match.start(), 1) not in ("-", "_"):
            yield scanned.hit("collector-host", match.start())
    yield from (scanned.hit("destructive-command", bomb.start()) for bomb in _FORK_BOMB.finditer(scanned.lower))
