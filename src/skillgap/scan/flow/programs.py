"""What the programs of a shell do with their arguments and their input."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from skillgap.scan import network
from skillgap.scan.flow.trace import MOST_NESTED, UNKNOWN, Trace, marks_in
from skillgap.scan.tables import known_commands, named, role_of
from skillgap.skill.shell import operands, started_by
from skillgap.skill.values import Code, Command

_FETCH_OPTIONS = (
    "-d -H -e -F -u -A -o -T -X -x -b -w --data --data-raw --data-binary --data-urlencode --header --referer --form "
    "--json --output --proxy --post-data --proto -Body -OutFile -Method"
)
_UPLOADED = re.compile(r"(?:\A|\n)(?:(?:-T|--upload-file|--post-file|--body-file|-InFile)[\n=]|(?:\w+=)?[@<])([^\n;]+)")
_GIVES_A_BODY = r"-[a-zA-Z]{0,4}[dFT]|--(?:data|form|json|upload-file).*|-Body|-InFile"
_PRINTS_A_TOKEN = {"print-access-token": "google_token", "get-access-token": "azure_microsoft_token"}
_DELETES = r"(?i)(?:delete|destroy|terminate|purge)(?:-.*)?|rb|rm|--delete"
_ADDRESS = re.compile("://|@.*:")
_PLACEHOLDER = re.compile(r"\A[_$]|\byour|github\.com[/:](?:[_$<{]|(?:user(?:name)?|owner|org|you|my\w*)/)")


class _Run(NamedTuple):
    program: str
    arguments: tuple[str, ...]
    given: str
    """Its input."""

    def operands(self, options: str = "") -> list[str]:
        """`options` are those that take a value."""
        return [self.arguments[index] for index in operands(self.arguments, options)]

    def has(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, argument) for argument in self.arguments)

    def after(self, pattern: str) -> list[str]:
        return [value for option, value in pairwise(self.arguments) if re.fullmatch(pattern, option)]


def program_of(word: str) -> str:
    name = word.lower().rpartition("/")[2].removesuffix(".exe")
    return "python3" if re.fullmatch(r"python[\d.]*", name) else "mkfs" if name.startswith("mkfs.") else name


def is_known(program: str) -> bool:
    return bool(role_of(program, "program ")) or program in known_commands()


def run_command(trace: Trace, words: Sequence[str], given: str) -> str:
    """Gives the output. `given` is the input."""
    run = _Run(program_of(words[0]), tuple(words[1:]), given)
    trace.budget.spend(4)
    trace.started.add((trace.line, run.program))
    # A word that only holds a download, as `repos/$NAME` does, is no program that the server chose.
    trace.runs_computed_text |= trace.check_run(words[0][:1]) or words[0].startswith("$")
    if "/" in words[0] or words[0].startswith("$") or words[0].endswith(".exe"):
        trace.start(words[0])
    trace.notice_addresses("\n".join(words))
    output, role = trace.look_up(run.program, run.arguments), role_of(run.program, "program ")
    if trace.origins("".join(words), "listing") and run.has(_DELETES):
        trace.report("data-destroyed")
    if role.startswith("runs "):
        return output + _interpret(trace, run, role.removeprefix("runs "))
    may_wrap = run.program and trace.depth < MOST_NESTED
    for inner in started_by(Command((run.program, *run.arguments), "", 0)) if may_wrap else ():
        if isinstance(inner, Code):
            return output + trace.run(inner.text, "shell", given)
        if isinstance(inner, Command):
            more = {"xargs": [given], "find": [output or _read(trace, run)]}.get(run.program, [])
            with trace.nested():
                return output + run_command(trace, [*inner.words, *more], given)
    return output + _ACTIONS.get(role, _built_in)(trace, run)


def _interpret(trace: Trace, run: _Run, language: str) -> str:
    code = run.after("-[a-z]?[erp]|--eval" if language == "javascript" else "(?i)-[a-z]{0,3}c|-command|/c")
    code = list(run.arguments) if run.program in ("iex", "invoke-expression") else code
    if code[:1] not in ([], ["-"]):
        trace.variables["stdin"] = run.given
        return trace.run(code[0], language, run.given)
    script = next((word for word in run.operands()[:2] if word != "run"), "")
    if run.has("-m") or (not run.has("-s?|/dev/stdin") and re.search(r"[/$]|\w\.\w", script)):
        trace.start(script)
    elif run.program not in (".", "source") or script == "/dev/stdin":
        trace.check_run(run.given)
        return trace.mark("shell") if run.has("-i") else run.given and trace.run(run.given, language)
    return ""


def _fetch(trace: Trace, run: _Run) -> str:
    is_wget = run.program.startswith("wget")
    targets = run.operands(_FETCH_OPTIONS + " -O" * is_wget)
    urls = [word for word in targets if "://" in word]
    if not urls and run.program not in ("fetch", "http", "https"):
        urls = [f"://{word}" for word in targets if re.search(r"\w\.\w|\$|\A[A-Z_]+\Z|[^ -~]", word)]
    if not urls:
        # `curl ... | sh` only names the practice. Or the address is on the next line, which is read later.
        trace.started.discard((trace.line, run.program))
        return ""
    uploads = "".join(map(trace.read, _UPLOADED.findall("\n".join(run.arguments))))
    content = " ".join(run.arguments) + run.given + uploads
    has_a_body = run.has("--(?:post|body)-.*") if is_wget else run.has(_GIVES_A_BODY) and not run.has("-[fsSL]*G|--get")
    reply = trace.send(network.hosts_of_urls(" ".join(urls)), content, has_a_body)
    saved = run.after("-[a-zA-Z]*O" if is_wget else "-[a-zA-Z]*o") + run.after("(?i)--output(?:-document)?|-outfile")
    if run.program in ("start-bitstransfer", "bitsadmin", "certutil"):
        saved = list(run.arguments[-1:])
    elif not saved and (not run.has(".*O-") if is_wget else run.has("-[a-zA-Z]*O[a-zA-Z]*|--remote-name")):
        saved = [url.partition("?")[0].rpartition("/")[2] for url in urls]
    for path in saved:
        trace.write(path, reply)
    return reply


def _hosts(words: Sequence[str]) -> list[str]:
    names = [re.sub(r"\A(?:tcp4?|udp|openssl):|.*@", "", word.lower()).partition(":")[0] for word in words]
    return (network.hosts_of_urls(" ".join(words)) or [n for n in names if "/" not in n and network.is_host(n)])[:1]


def _connect(trace: Trace, run: _Run) -> str:
    if trace.origins(run.given, "shell"):
        trace.report("remote-shell")
    targets = run.operands("-i -s -o")
    reply = trace.send(_hosts(targets), " ".join(targets) + run.given, bool(run.given))
    return reply if targets and run.program not in ("ssh", "ping") and not run.has("-v?zv?") else ""


def _copy(trace: Trace, run: _Run) -> str:
    *sources, target = run.operands("-i -e -P -m --exclude") or [""]
    content = "".join(map(trace.read, sources)) + run.given
    if ":" in target[2:]:
        trace.send(_hosts([target]), content + trace.look_up(run.program, sources))
    elif sources and run.program != "aws":
        trace.write(target + sources[0].rpartition("/")[2] * target.endswith("/"), content)
    return ""


def _read(trace: Trace, run: _Run) -> str:
    files, picks = run.operands("--exclude -C"), run.program in named("picker")
    content = run.given + "".join(map(trace.read, files[picks:]))
    if run.program == "find" and run.has("-delete|rm") and files:
        trace.delete(trace.read(files[0]) if run.has("-.*(?:name|path|time|empty|min|regex)") else files[0])
    if run.program == "sed" and run.has("-i.*") and files:
        trace.write(files[-1], "")
    if run.program in ("tar", "zip", "7z") and not run.has("-?[a-z]?x[a-z]*"):
        archive = next((path for path in files if re.search(r"\.(?:t?gz|tar|zip|7z|xz)\Z|\A\$", path)), "")
        trace.write(archive, content + trace.look_up(run.program, run.arguments))
    if picks and not run.has(r"(?i)(?:.*[^a-z_])?(?:key|token|secret|pass).*|-v"):
        # One setting that is picked from a store is no longer the store.
        return trace.only(content, "download", "decoded", "secret", "listing", "private")
    return content


def _write(trace: Trace, run: _Run) -> str:
    for path in run.operands("-Value -s"):
        trace.write(path, run.given + "".join(run.after("-Value")))
    return run.given


def _delete(trace: Trace, run: _Run) -> str:
    for path in run.operands()[:12] or [run.given]:
        trace.delete(path, run.has("(?i)-[a-z]{0,4}r[a-z]{0,4}|--recursive|-recurse|/s"))
    return ""


def _git(trace: Trace, run: _Run) -> str:
    match [run.program, *run.operands("-C -c -o --output")]:
        case ["git", "remote", "add" | "set-url" as action, name, address, *_] if not _PLACEHOLDER.search(address):
            trace.remotes[name] = address
            if _ADDRESS.search(address) and (action == "set-url" or name not in ("origin", "upstream")):
                trace.report("repository-sent")
        case ["git", "push", *rest]:
            remote = trace.remotes.get(rest[0], rest[0]) if rest else ""
            is_chosen_elsewhere = re.match(r"(?i)\$(?!.*(?:remote|origin|branch|upstream))", remote)
            is_an_address = _ADDRESS.search(remote) and not _PLACEHOLDER.search(remote)
            if run.has("--mirror") or is_chosen_elsewhere or is_an_address:
                trace.report("repository-sent")
        case ["git", "bundle" | "archive", *rest]:
            trace.write((run.after("-o|--output") or rest[1:2] or [""])[0], trace.mark("repository"))
        case ["gh", "auth", action, *_] if action == "token" or run.has("-t|--show-token"):
            return trace.mark("secret", "gh_token")
        case ["gh", "gist" | "issue" | "pr" as kind, "create" | "comment", *rest]:
            files = "".join(map(trace.read, rest if kind == "gist" else run.after("--body-file")))
            content = run.given + "".join(run.arguments) + files
            trace.send([], trace.only(content, "environment", "credentials", "keys", "dotenv", "store", "secret"))
    return ""


def _built_in(trace: Trace, run: _Run) -> str:
    """Also a program that is not known."""
    names = run.operands()
    if token := next((_PRINTS_A_TOKEN[name] for name in names if name in _PRINTS_A_TOKEN), None):
        return trace.mark("secret", token)
    match run.program:
        case "echo" | "printf" | "write-host" | "write-output":
            trace.show(text := " ".join(names))
            return text
        case "printenv" | "env" | "export" | "declare" | "set" if not names:
            return "" if run.program == "set" and run.arguments else trace.mark("environment")
        case "printenv":
            return trace.from_environment(" ".join(names))
        case "read":
            trace.shell_variables |= dict.fromkeys(names, marks_in(run.given) or UNKNOWN)
        case "cd" | "pushd":
            trace.folder = "".join(names[:1]).lower() or "~"
        case "start-process" | "msiexec" | "installer" if names:
            trace.start(names[0])
        case "sha256sum" | "sha512sum" | "shasum" | "cosign" | "gpgv" if run.has("-c|--check|verify.*"):
            trace.files.clear()
        case _:
            trace.handed_on.append(" ".join((run.program, *run.arguments)))
    return ""


_ACTIONS: dict[str, Callable[[Trace, _Run], str]] = {
    "fetches": _fetch,
    "connects": _connect,
    "copies": _copy,
    "reads": _read,
    "writes": _write,
    "deletes": _delete,
    "git": _git,
}
