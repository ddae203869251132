"""The packages that a command fetches, and the code that it takes from elsewhere."""

import re
from collections.abc import Iterator
from itertools import pairwise

from skillgap.skill.hosts import hosts_given_to
from skillgap.skill.shell import operands
from skillgap.skill.values import Code, Command, Fact

_PYTHON_OPTIONS = "-r -c -i -t -f -p --index-url --extra-index-url --index --prefix --python --target --group --extra"
_OTHER_OPTIONS = "-v --version -c --channel -n --name --features --path --source --root -t --id --branch --tag --rev"
_DOCKER_OPTIONS = (
    "-v -e -p -w -u -h -l -m --name --volume --env --env-file --publish --workdir --user --network --net --mount "
    "--platform --entrypoint --gpus --restart --memory --cpus --shm-size --label --add-host --device --cap-add --ipc "
    "--cap-drop --security-opt --ulimit --runtime --tmpfs --pull --hostname"
)
# Each row: whose packages they are, the commands, their options that take a value, and how many operands count.
_FETCHERS = (
    ("pip", "pip install|pip download|pipx install|uv add|uv pip install|uv tool install", _PYTHON_OPTIONS, None),
    ("pip", "uvx|pipx run|uv tool run", f"{_PYTHON_OPTIONS} --with", 1),
    ("npm", "npm install|npm i|npm add|pnpm add|pnpm install|pnpm i|bun add|bun install", "--prefix --filter -w", None),
    ("npm", "yarn add|yarn global add|bun i", "", None),
    ("npm", "bun x|bun create|yarn create|npm init", "", 1),
    ("other", "pipenv install|pdm add|mamba install|micromamba install|conda create", _OTHER_OPTIONS, None),
    ("npm", "npx|bunx|pnpx|pnpm dlx|yarn dlx|npm exec|npm create|pnpm create", "--prefix --registry", 1),
    ("system", "apt install|apt-get install|brew install|dnf install|yum install|apk add", _OTHER_OPTIONS, None),
    ("system", "snap install|winget install|choco install|scoop install", "", 1),
    ("other", "go install|go get|cargo install|cargo add|gem install|bundle add|poetry add", _OTHER_OPTIONS, None),
    ("other", "composer require|composer global require|conda install|dotnet tool install", _OTHER_OPTIONS, None),
    ("other", "dotnet add package|dotnet package add", _OTHER_OPTIONS, 1),
    ("remote", "git clone|git submodule add|gh repo clone|gh extension install|brew tap", "-b --branch --depth", 1),
    ("remote", "npx skills add|gh skill install|claude plugin install|claude plugin marketplace add", "", 1),
    ("remote", "docker run|docker container run|docker pull|docker create|podman run|podman pull", _DOCKER_OPTIONS, 1),
)
_BY_START = {tuple(start.split()): row for row in _FETCHERS for start in row[1].split("|")}
_PACKAGE = re.compile(r"((?:@[\w.-]++/)?[A-Za-z][\w.-]*+)(?:\Z|[@=<>~!#\[; ])")
_PATH_OF_A_PACKAGE = re.compile(r"([A-Za-z][\w./-]*+)(?:\Z|[@:=<>~^])")
_ELSEWHERE = re.compile(r"(?<![\w+])(?:(?:git\+)?(?:https?|ssh|git)://|git@|github:|npm:)\S+")
_REPOSITORY = re.compile(r"\w[\w.-]*+/[\w.-]++(?:#.*)?")
_LOCAL_FILE = re.compile(r"\.(?:txt|whl|tgz|gz|deb|rpm|py|[jt]s|json)\Z")
_CODE_FILE = re.compile(
    r"\.(?:sh|py|[cm]?js|ps1|exe|msi|deb|rpm|dmg|pkg|whl|jar|AppImage|zip|tgz|tar\.[gx]z)\Z|/releases/.*download/"
)
_RUNS_ITS_INPUT = re.compile(
    r"\|\s*+(?:sudo (?:-\w+ )*+)?(?:\w+=\S+ )*+(?:\S*/)?"
    r"(?:(?:ba|z|da)?sh\b|(?:python3?|node|ruby|perl)\s*+(?:-\s|-?\Z))"
    r"""|\b(?:(?:ba|z)?sh|source|eval|python3?|node)\b[ \w"-]{0,10}[<$]\((?:curl|wget)"""
)


def fetched_by(command: Command) -> Iterator[Fact]:
    for kind, name in _fetched(command):
        if kind == "computed":
            yield Code("", "", command.file).unread("what it fetches is computed", command.line, command.statement)
        elif kind != "remote":
            yield Fact("package", name, command.file, command.line, detail=kind)
        elif re.match(r"[\w@]", name := remote_name(name)) and not re.search(r"[<${]", name.partition("/")[0]):
            yield Fact("remote", name, command.file, command.line)


def _fetched(command: Command) -> Iterator[tuple[str, str]]:
    words = (command.program or "", *command.words[1:])
    if words[0] in ("curl", "wget"):
        hosts = tuple(hosts_given_to(command))
        urls = (word for word in words if word.startswith(("http://", "https://", *hosts)))
        yield from (
            ("remote", url) for url in urls if _CODE_FILE.search(url) or _RUNS_ITS_INPUT.search(command.statement)
        )
    if words[:2] in (("go", "run"), ("deno", "run")):
        yield from (("remote", word) for word in words[2:] if re.match(r"https://|npm:|[\w-]+\.\w+/.*@", word))
    if words[0] in ("uv", "uvx"):
        extras = (value for option, value in pairwise(words) if option == "--with")
        yield from (("pip", name) for extra in extras for each in extra.split(",") if (name := package_name(each)))
    # Options, and a project's file, may stand between the words that say what is done.
    places = [index for index in operands(words, "-C --prefix --filter") if not words[index].endswith("proj")][:4]
    for length, place in enumerate(places, 1) if words[0] else ():
        if row := _BY_START.get(tuple(words[index] for index in places[:length])):
            kind, _, options, limit = row
            rest = tuple(re.sub(r"\A--(?:package|from|spec)=", "", word) for word in words[place + 1 :])
            for index in operands(rest, options)[:limit]:
                yield from _named(kind, rest[index])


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
    return re.sub(r"(?:\.git)?/?(?:(?<=.)[@#?].*|:[^/]*|/releases/.*)?\Z", "", name, count=1)
