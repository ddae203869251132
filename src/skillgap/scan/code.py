"""The findings in code. Parsing is slow, so it waits until the text has the words for something to find."""

import re
from collections.abc import Iterator
from itertools import chain

from skillgap.scan import network
from skillgap.scan.rules import RULE_BY_ID
from skillgap.scan.scanned_text import Hit, ScannedText, WordPattern, key_word
from skillgap.scan.tables import commands_in, places_in

_NETWORK = (
    WordPattern(
        "curl secretcurl wget iwr irm webrequest restmethod bitstransfer certutil bitsadmin aria2c", r"""["']?[ \v]"""
    ),
    WordPattern(
        "nc ncat netcat socat telnet dig nslookup ssh scp rsync rclone gsutil aws sendmail gh",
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
        "rm rmdir rd del shred srm remove", r"""(?:-item)?(?=["']? )[^\n]{0,200}?(?:[ "'\v][/~$*.]|c:|-force)"""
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
_FORK_BOMB = re.compile(r"\(\)\s?\{\s{0,3}([\w:]{1,20})\s?\|\s?\1\s?&")
_COLLECTOR = WordPattern(" ".join(re.split("[.-]", host)[0] for host in network.COLLECTORS), r"(?:-free)?\.\w+")


def hits_in_code(scanned: ScannedText) -> Iterator[Hit]:
    places = places_in(scanned)
    yield from _named(scanned, places)
    if suspects := sorted(set(_suspects(scanned, places))):
        # Imported here, since most texts need no parser.
        from skillgap.scan.flow.reading import trace_of

        hits = trace_of(scanned, suspects).hits
        sent = {hit.line for hit in hits if hit.rule in ("environment-sent", "credentials-sent")}
        yield from (hit for hit in hits if hit.rule != "secrets-gathered" or hit.line not in sent)


def _suspects(scanned: ScannedText, places: list[tuple[str, str]]) -> Iterator[int]:
    """The offsets at which a finding may start. This only saves time, so it errs on the side of too many."""
    commands = set(commands_in(scanned))
    calls_out = [match.start() for match in scanned.find(*_NETWORK)]
    sends = bool(calls_out)
    runs = sends or any(effect == "decoded" for effect, _ in commands)
    runs = runs and any(
        chain(
            scanned.find(*_RUNS),
            _PIPE_TO_A_PROGRAM.finditer(scanned.lower),
            re.finditer(r"<\(|[ \n;]\./", scanned.lower),
        )
    )
    for effect, name in commands:
        if (
            effect in RULE_BY_ID
            or effect == "search"
            or (runs if effect in ("decoded", "download") else sends and effect != "listing")
        ):
            yield from scanned.places_of(key_word(name))
    for effect, part in places:
        is_written = effect in RULE_BY_ID or effect.startswith("deleted")
        for place in scanned.places_of(key_word(part)) if is_written or sends else ():
            if not is_written or _WRITES.search(scanned.before(place, 100).rpartition("\n")[2]) or not scanned.is_page:
                yield place
    yield from map(re.Match.start, scanned.find(*_ALWAYS_READ, *[_SECRETS, _PRINTS_A_TOKEN] * sends))
    yield from calls_out * runs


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
