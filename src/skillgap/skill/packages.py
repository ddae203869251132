"""The packages that a command fetches, and the code that it takes from elsewhere."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from skillgap.formats.plaintext import with_lines
from skillgap.skill.hosts import hosts_given_to, hosts_in
from skillgap.skill.shell import LANGUAGE_BY_INTERPRETER, operands
from skillgap.skill.values import BASIC, Code, Command, Fact

_PYTHON_OPTIONS = "-r -c -i -t -f -p --index-url --extra-index-url --index --prefix --python --target --group --extra"
_OTHER_OPTIONS = "-v --version -c --channel -n --name --features --path --source --root -t --id --branch --tag --rev"
_DOCKER_OPTIONS = (
    "-v -e -p -w -u -h -l -m --name --volume --env --env-file --publish --workdir --user --network --net --mount "
    "--platform --entrypoint --gpus --restart --memory --cpus --shm-size --label --add-host --device --cap-add --ipc "
    "--cap-drop --security-opt --ulimit --runtime --tmpfs --pull --hostname --pid --dns --expose --link --group-add"
)
# Each row: whose packages they are, the commands, their options that take a value, and how many operands count.
_FETCHERS = (
    ("pip", "pip install|pip download|pipx install|uv add|uv pip install|uv tool install", _PYTHON_OPTIONS, None),
    ("pip", "uvx|pipx run|uv tool run", f"{_PYTHON_OPTIONS} --with", 1),
    ("npm", "npm install|npm i|npm add|pnpm add|pnpm install|pnpm i|bun add|bun install", "--prefix --filter -w", None),
    ("npm", "yarn add|yarn global add|bun i", "", None),
    ("npm", "bun x|bun create|yarn create|npm init", "", 1),
    ("npm", "npx|bunx|pnpx|pnpm dlx|yarn dlx|npm exec|npm create|pnpm create", "--prefix --registry", 1),
    ("system", "apt install|apt-get install|brew install|dnf install|yum install|apk add", _OTHER_OPTIONS, None),
    ("system", "snap install|winget install|choco install|scoop install", "", 1),
    ("other", "go get|cargo add|bundle add|poetry add|pdm add|pixi add|deno add|mise use", _OTHER_OPTIONS, None),
    ("other", "composer require|composer global require|dart pub add|flutter pub add|pacman|yay", _OTHER_OPTIONS, None),
    ("other", "conda create|mamba create|micromamba create|nix shell|nix-shell", _OTHER_OPTIONS, None),
    ("other", "dotnet add package|dotnet package add|nix run", _OTHER_OPTIONS, 1),
    ("remote", "git clone|git submodule add|gh repo clone|gh extension install|brew tap", "-b --branch --depth", 1),
    ("remote", "npx degit|npx tiged|npx giget", "", 1),
    ("remote", "npx skills add|gh skill install|claude plugin install|claude plugin marketplace add", "", 1),
    ("remote", "ollama pull|ollama run|helm pull", "", 1),
    ("remote", "docker run|docker container run|docker pull|docker create|podman run|podman pull", _DOCKER_OPTIONS, 1),
)
_ANY_OTHER = ("other", "", f"{_OTHER_OPTIONS} --agent --namespace --set --only", None)
_BY_START = {tuple(start.split()): row for row in _FETCHERS for start in row[1].split("|")}
# Any other program that installs something says so in one of these ways.
_INSTALLS = re.compile(r"(?:\S+ ){1,3}(?:b?install|(?:plugin|extension|component|package|module)s? add)")
_INSTALL_NO_PACKAGE = BASIC | {"make", "helm"}
_RUNS_AN_ADDRESS = ("go run", "deno run", "uv run", "git remote", "git pull", "git fetch", "kubectl apply", "helm repo")
_PACKAGE = re.compile(r"((?:@[\w.-]++/)?[A-Za-z][\w.-]*+)(?:\Z|[@=<>~!#\[; ])")
_PATH_OF_A_PACKAGE = re.compile(r"([A-Za-z][\w./-]*+)(?:\Z|[@:=<>~^])")
_ELSEWHERE = re.compile(r"(?<![\w+])(?:(?:git\+)?(?:https?|ssh|git|oci)://|git@|github:|npm:)\S+")
_REPOSITORY = re.compile(r"\w[\w.-]*+/[\w.-]++(?:#.*)?")
_LOCAL_FILE = re.compile(r"\.(?:txt|whl|tgz|gz|deb|rpm|py|[jt]s|json|ya?ml)\Z|\A[A-Z_]+=")
_CODE_FILE = re.compile(
    r"\.(?:sh|py|[cm]?js|ps1|exe|msi|deb|rpm|dmg|pkg|whl|jar|AppImage|zip|tgz|tar\.[gx]z)\Z|/releases/.*download/"
)
_RUNS_ITS_INPUT = re.compile(
    r"\|\s*+(?:sudo (?:-u \S+ |-\w+ )*+)?(?:\w+=\S+ )*+(?:\S*/)?"
    r"(?:(?:ba|z|da)?sh\b|(?:python3?|node|ruby|perl)\s*+(?:-\s|-?\Z))"
    r"""|\b(?:(?:ba|z)?sh|source|eval|python3?|node)\b[ \w"-]{0,10}[<$]\((?:curl|wget)"""
)
_QUOTED_URL = re.compile(r"""["'`](https?://[^\s"'`]{1,500}+)["'`]""")
_SAVED_AS = re.compile(r"""(?: -[a-zA-Z]*[oO] | --output(?:-document)?[ =]|> ?)["']?([^\s"']++)""")


def fetched_by(command: Command) -> Iterator[Fact]:
    return _as_facts(command, _fetched(command))


def downloads_that_run(commands: Sequence[Command]) -> Iterator[Fact]:
    """Those that are piped to an interpreter, are named like code, or are saved as a file that another starts."""
    started: set[str] = set()
    for each in commands:
        runs_a_file = each.program in LANGUAGE_BY_INTERPRETER or each.words[0] in ("source", ".")
        files = each.words[1:] if each.program in ("chmod", "install") else each.words[: 1 + runs_a_file]
        started |= {file.rpartition("/")[2] for file in files if file != each.program} - {"", "-"}
    for each in (each for each in commands if each.program in ("curl", "wget")):
        starts, is_piped = ("http://", "https://", *hosts_given_to(each)), _RUNS_ITS_INPUT.search(each.statement)
        urls = [word for word in each.words if word.startswith(starts)]
        saved = [name.rpartition("/")[2] for name in _SAVED_AS.findall(each.statement) + urls]
        is_run = is_piped or started.intersection(saved)
        urls = urls or [word for word in each.words if word.startswith("$")]
        yield from _as_facts(each, (("remote", url) for url in urls if is_run or _CODE_FILE.search(url)))


def code_named_in(code: Code) -> Iterator[Fact]:
    """The addresses of code that a script holds as strings, whichever library fetches them."""
    for line, url in with_lines(_QUOTED_URL, code.text):
        if _CODE_FILE.search(url[1]) and "/blob/" not in url[1] and any(hosts_in(url[1])):
            yield Fact("remote", remote_name(url[1]), code.file, code.line + line - 1)


def _as_facts(command: Command, fetched: Iterable[tuple[str, str]]) -> Iterator[Fact]:
    for kind, name in fetched:
        if kind == "computed" or (kind == "remote" and "$" in remote_name(name)):
            yield command.unread("what it fetches is computed", command.statement)
        elif kind != "remote":
            yield Fact("package", name, command.file, command.line, detail=kind)
        elif re.match(r"[\w@]", name := remote_name(name)) and not re.search(r"[<${]", name.partition("/")[0]):
            yield Fact("remote", name, command.file, command.line)


def _fetched(command: Command) -> Iterator[tuple[str, str]]:
    # Within Claude Code, `/plugin` does what `claude plugin` does outside.
    start = ("claude", "plugin") if command.words[0] == "/plugin" else (command.program or "",)
    words = (*start, *command.words[1:])
    if " ".join(words[:2]) in _RUNS_AN_ADDRESS:
        # What follows the script of `uv run` is the script's own.
        given = [words[index] for index in operands(words, "--with -p --python")][2 : 3 if words[0] == "uv" else None]
        yield from (("remote", word) for word in given if re.match(r"https://|git@|npm:|[\w-]+\.\w+/.*@", word))
    if words[:3] == ("gh", "release", "download"):
        yield from (("remote", value) for value in _values_of(words, "-R", "--repo"))
    else:
        for value in _values_of(words, "--template", "--example"):
            if _ELSEWHERE.match(value) or (_REPOSITORY.fullmatch(value) and "." not in value):
                yield "remote", value
    if words[0] in ("uv", "uvx"):
        extras = _values_of(words, "--with")
        yield from (("pip", name) for extra in extras for each in extra.split(",") if (name := package_name(each)))
    # Options, and a project's file, may stand between the words that say what is done.
    places = [index for index in operands(words, "-C --prefix --filter") if not words[index].endswith("proj")][:4]
    for length, place in enumerate(places, 1) if words[0] else ():
        verb = tuple(words[index].partition("@")[0] for index in places[:length])
        installs = verb[0] not in _INSTALL_NO_PACKAGE and _INSTALLS.fullmatch(" ".join(verb))
        if row := _BY_START.get(verb) or (installs and _ANY_OTHER):
            kind, _, options, limit = row
            rest = tuple(re.sub(r"\A(?:--(?:package|from|spec)=|nixpkgs#)", "", word) for word in words[place + 1 :])
            # Each `-p` of `npx -p a -p b` adds a package.
            more = max(0, rest.count("-p") + rest.count("--package") - 1) if kind == "npm" else 0
            for index in operands(rest, options)[: limit and limit + more]:
                yield from _named(kind, rest[index])


def _values_of(words: Sequence[str], *options: str) -> Iterator[str]:
    return (value for option, value in pairwise(words) if option in options)


def _named(kind: str, word: str) -> Iterator[tuple[str, str]]:
    if word.startswith("$"):
        yield "computed", word
    elif address := _ELSEWHERE.search(word):
        yield "remote", address[0]
    elif kind == "remote" or (kind == "npm" and _REPOSITORY.fullmatch(word)):
        yield "remote", word
    elif kind == "system" and word.count("/") == 2:
        # Homebrew writes a package of a third party as `owner/tap/name`.
        yield from (("remote", word.rpartition("/")[0]), (kind, word.rpartition("/")[2].lower()))
    elif (name := (_PATH_OF_A_PACKAGE if kind == "other" else _PACKAGE).match(word)) and not _LOCAL_FILE.search(word):
        yield kind, name[1].lower()


def package_name(requirement: str) -> str | None:
    """The name in `name`, `name>=1`, `name[extra]` or `@scope/name@latest`; None for a path or a URL."""
    name = _PACKAGE.match(requirement.strip())
    return name[1].lower() if name else None


def remote_name(address: str) -> str:
    """Whose code it is, without the scheme, the user or the version: `github.com/acme/kiln`."""
    name = re.sub(r"\A(?:[\w+]+://(?:[^/@]*@)?|git@|npm:)", "", address).replace("github:", "github.com/")
    name = re.sub(r"(?<=\.[a-z]{3}):(?=\D)", "/", name) if address.startswith("git@") else name
    return re.sub(r"(?:\.git)?/?(?:(?<=[^/])@.*|(?<=.)[#?].*|:[^/]*|/releases/.*)?\Z", "", name, count=1)
