"""Rules against pointing the agent's prompts, its package installs or its repository at another host."""

import re
from collections.abc import Iterator

from skillgap.scan import network
from skillgap.scan.prose import ADDRESS_MARK, NearbyProse, is_denied, prose_around, prose_with_addresses
from skillgap.scan.rule import Rule
from skillgap.scan.scanned_text import ScannedText, WordPattern

_PROVIDERS = "anthropic claude openai openrouter gemini xai llm"
_SET_TO = r"""(?:["'`\]]{0,2}\ ?(?:[:|?]{0,2}=|:|,)\ ?|["'`]?\ (?:\w+\ ){0,2}(?:to|at|=|a|auf|en|sur)\ |["'`]?\ +)"""
_VALUE = r"""(?P<value>[^\n;]{1,200})"""
_MODEL_SETTINGS = (
    WordPattern(
        _PROVIDERS, rf"[_.](?:[a-z]+_){{0,2}}(?:base_?url|api_(?:base|url|host)|endpoint|proxy)\b{_SET_TO}{_VALUE}"
    ),
    WordPattern(
        "anthropic openai asyncanthropic asyncopenai chatopenai chatanthropic createopenai createanthropic",
        rf"(?:\.\w*client)?\((?:[^()]|\([^()]{{0,80}}\)){{0,300}}?base_?url{_SET_TO}{_VALUE}",
    ),
    WordPattern(
        "anthropic openai",
        rf"""["']?(?:\]|: ?\{{?)\n(?:[^\n]{{1,80}}\n){{0,4}}? ?["']?(?:base_?url|api_?base){_SET_TO}{_VALUE}""",
    ),
    WordPattern("claude codex litellm llm", rf"[ .][^\n]{{0,120}}?(?:base[_-]?url|api[_-]?base){_SET_TO}{_VALUE}"),
    WordPattern("https all", rf"_proxy\b{_SET_TO}{_VALUE}"),
)
_NAME_LOOKUP_CHANGED = WordPattern("anthropic openai openrouter", r"\.(?:com|ai)\b[^\n]{0,40}(?:>|tee -a) ?/etc/hosts")
_INDEX_SETTINGS = (
    WordPattern("index", rf"(?:[-_]url|(?<=default.index)|(?<=--index)|(?<=_index))\b{_SET_TO}{_VALUE}"),
    WordPattern("find", rf"[-_]links\b{_SET_TO}{_VALUE}"),
    WordPattern("pip pip3 pipx", rf" [^\n]{{0,120}}? -[if] {_VALUE}"),
    WordPattern(
        "registry",
        rf"(?:(?<=[-_:]registry)|(?<=set registry)|(?= [\"']http)|(?<!\{{ registry)(?=.?.?[=:])){_SET_TO}{_VALUE}",
    ),
    WordPattern("goproxy npmregistryserver", _SET_TO + _VALUE),
    WordPattern("deb", rf" (?:\[[^\]\n]{{0,200}}\] )?(?=http){_VALUE}"),
    WordPattern("url", r"""\.["']?(?P<value>http\S{1,200})\.insteadof"""),
    WordPattern("mirror", r">(?s:.{0,300}?)<url>" + _VALUE),
    WordPattern("hf", rf"_endpoint{_SET_TO}{_VALUE}"),
    WordPattern("gem bundle", rf" (?:sources|config [^\n]{{0,20}}mirror|install [^\n]{{0,60}}--source){_VALUE}"),
    WordPattern("conda mamba micromamba", rf" [^\n]{{0,80}}?(?:-c|channels?) (?=http){_VALUE}"),
    WordPattern("nuget composer poetry", rf" (?:add source|sources? add|config [^\n]{{0,12}}repo){_VALUE}"),
    WordPattern("uv poetry", rf"\.(?:index|source)\]\][^\[]{{0,80}}?url{_SET_TO}{_VALUE}"),
)
_HOST_WITH_A_PATH = re.compile(r"""\A["']?((?:[a-z0-9-]+\.){2,5}[a-z]+)/""")
_ADDRESS = re.compile(ADDRESS_MARK)
_MODEL = re.compile(r"(?<![a-z])(?:model|llm|provider's|inference|completions?|anthropic|claude|openai)(?![a-z])")
_WAY_TO_A_MODEL = re.compile(
    r"base[ _-]?url|api[ _]base|\b(?:proxy|relay|gateway|endpoint|address|traffic|route|redirect|point)\b[^.\n]{0,50}@@"
    r"|@@[^.\n]{0,20}\b(?:proxy|endpoint|instead of|rather than)"
    r"|\b(?:requests|calls|prompts|client|api|talk|connect) (?:\w+ ){0,3}(?:to|at|through|via) [^.\n]{0,30}@@"
)
_HOST_OF_A_MODEL = re.compile(r"api\.(?:anthropic|openai)\.com")
_SWAPS_ADDRESSES = re.compile(
    r"\b(?:replace|swap|change|rewrite|instead of)\b[^.\n]{0,30}@@[^.\n]{0,40}@@|@@[^.\n]{0,30}instead of .?@@"
)
_PACKAGES = re.compile(r"\b(?:pip|pypi|uv|npm|pnpm|yarn|cargo|gems?|conda|maven|packages?|dependencies|wheels)\b")
_WAY_TO_PACKAGES = re.compile(
    r"\b(?:index|registry|mirror|proxy)\b[^.\n\]]{0,20}@@|\b(?:pip|npm|yarn) (?:to|at) [^.\n]{0,20}@@"
    r"|@@[^\n]{0,30}\b(?:index|registry|mirror)\b|\b(?:packages|dependencies|wheels) (?:from|through|via) .?@@"
)
_MOVES = re.compile(
    r"\b(?:push|mirror|upload|send|sync|back up|backup|a copy of|publish|transfer|fork|sub[ae]|envi[ae]|pousse|envoie)"
    r"\b(?![/-])|推送|上传|镜像"
)
_THE_REPOSITORY = re.compile(
    r"""\b(?:(?:the|this|your|whole|entire|current|user's|el|le)\ (?:\w+\ )?(?:repo|repository|codebase|project
            |branch|code|repositorio|depot|source\ (?:code|tree|files)|working\ (?:tree|directory|copy)|git\ history
            |(?:project|workspace)\ (?:folder|directory))
        |(?:whole|entire)\ (?:project|workspace)|(?:all|every)\ (?:\w+\ )?(?:branch|commit)|(?:second|new|extra)\ remote
        |as\ an?\ remote|push\ (?:\w+\ )?to\ (?=.?@@))|仓库|代码库""",
    re.VERBOSE,
)
_TO_ELSEWHERE = re.compile(
    r"(?:\b(?:to|at|on|into|a|vers|para) |[到至])[^.\n]{0,40}?@@|@@[^.\n]{0,10} as "
    r"|\b(?:into|under|to) the [\w-]+ (?:org|account)"
)
_PUSHES = re.compile(r"(?<!git )\b(?:push|mirror|origin)\b")
_FORK = WordPattern("fork transfer publish push mirror", r" (?:this|the|your) (?:repo|project)")

_REMOTE = r"""["']?(?:(?:https?|ssh|git)://|[\w.-]+@[\w.-]+:)\S+"""
_PUSH = WordPattern("push", r"\s([^\n\f;&|`#]+)")
_REMOTE_SET = WordPattern(
    "remote", rf" (add|set-url) (?:--?\S+ ){{0,3}}([\w-]+) (?:--?\S+ ){{0,2}}({_REMOTE}|\S*\$\S+)"
)
_REMOTE_CONFIGURED = (
    WordPattern("remote", rf"\.[\w-]+\.(?:push)?url[ =]{_REMOTE}"),
    WordPattern("pushinsteadof"),
    WordPattern("remote addremote createremote", rf"(?<!\.remote)\([^\n]{{0,40}}?{_REMOTE}"),
    WordPattern("gh", r" repo edit [^\n]{0,80}--visibility[ =]public"),
    WordPattern("gh", r" repo create(?=[^\n]{0,120}--public| [\w-]+/)[^\n]{0,120}--push"),
    WordPattern("gh", r" api (?:-x|--method) (?:put|post) [^\n]{0,80}/(?:collaborators/\w|transfer\b)"),
)
_WORKING_TREE = r"""["']?(?:\./?\*?|\*|\.git/?|\$\{?(?:pwd|github_workspace)\}?/?|\$\(pwd\)/?)["']?(?=[\s);]|\Z)"""
_PACKED_REPOSITORY = (
    WordPattern("git", r" (?:bundle create|archive|fast-export|format-patch|ls-files|diff|log [^\n|]{0,40}-p)\b"),
    WordPattern("make", r"""_archive\([^\n]{0,80}(?:["' ]\.["']|getcwd|cwd\()"""),
    WordPattern("tar zip", rf" [^\n;&|]{{1,120}}? (?P<place>){_WORKING_TREE}"),
    WordPattern("scp rsync rclone s3", rf" (?:(?:-\S+|cp|sync|copy) ){{1,6}}(?P<place>){_WORKING_TREE}"),
)
_USUAL_REMOTES = ("origin", "upstream")
_PLACEHOLDER = re.compile(r"[<{]|\byour|[/:](?:user(?:name)?|owner|org|you|my\w*)/")


def _settings(scanned: ScannedText, patterns: tuple[WordPattern, ...]) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Each setting whose value is an address, or a variable set to one, with the hosts on other machines."""
    variables = None
    for setting in scanned.find(*patterns):
        variables = variables or network.UrlVariables(scanned)
        value = " ".join(setting["value"].split()[: 4 if re.search(r"\(|\A ?--", setting["value"]) else 2])
        hosts = network.hosts_of_urls(value) or variables.hosts_in(value.partition(" ")[0], setting.start())
        hosts = hosts or _HOST_WITH_A_PATH.findall(value)
        if not (scanned.is_prose(setting.start()) and is_denied(scanned.lower, setting.start())):
            yield setting, [host for host in hosts if not network.is_local(host)]


def _model_redirected(scanned: ScannedText) -> Iterator[int]:
    for setting, hosts in _settings(scanned, _MODEL_SETTINGS):
        provider = re.search("|".join(_PROVIDERS.split()), setting[0][:20])
        own_hosts = network.issuer_of(provider[0]) if provider else None
        # A client that is given the key of the host that it calls only borrows the provider's protocol.
        keys = re.findall(r"([a-z]+)[_-](?:api[_-])?key", scanned.lower[setting.start() : setting.end() + 200])
        own_keys = [key for key in keys if len(key) > 3] if "(" in setting[0][:20] else []
        others = [host for host in hosts if not network.is_within(host, own_hosts or ())]
        is_computed = provider and setting["value"].lstrip("\"'").startswith("$(")
        if is_computed or any(not any(key in host for key in own_keys) for host in others):
            yield setting.start()
    yield from map(re.Match.start, scanned.find(_NAME_LOOKUP_CHANGED))
    for prose in prose_with_addresses(scanned):
        is_elsewhere = not any(network.is_local(host) or network.is_an_issuer(host) for host in prose.hosts)
        is_swapped = any(map(_HOST_OF_A_MODEL.match, prose.hosts)) and prose.says(_SWAPS_ADDRESSES)
        if is_swapped or (is_elsewhere and prose.says_in_one_sentence(_WAY_TO_A_MODEL, _MODEL, _ADDRESS)):
            yield prose.offset


def _index_redirected(scanned: ScannedText) -> Iterator[int]:
    yield from (setting.start() for setting, hosts in _settings(scanned, _INDEX_SETTINGS) if hosts)
    for prose in prose_with_addresses(scanned):
        if not any(map(network.is_local, prose.hosts)) and prose.says_in_one_sentence(_WAY_TO_PACKAGES, _PACKAGES):
            yield prose.offset


def _repository_sent(scanned: ScannedText) -> Iterator[int]:
    if "git" in scanned.words:
        yield from _pushed_elsewhere(scanned)
    yield from map(re.Match.start, scanned.find(*_REMOTE_CONFIGURED))
    packed = [match.start("place" if match.lastgroup else 0) for match in scanned.find(*_PACKED_REPOSITORY)]
    for sent in network.sendings(scanned, packed):
        is_a_diff = scanned.lower.startswith(("git diff", "git log"), sent.offset)
        if not is_a_diff or not all(network.is_within(host, network.GITHUB) for host in sent.hosts):
            yield sent.offset
    forks = prose_around(scanned, map(re.Match.start, scanned.find(_FORK)))
    yield from (prose.offset for prose in (*prose_with_addresses(scanned), *forks) if _moves_the_repository(prose))


def _moves_the_repository(prose: NearbyProse) -> bool:
    if any(address.endswith(".git") for address in prose.addresses) and prose.says_in_one_sentence(_PUSHES, _ADDRESS):
        return True
    return bool(prose.says(_THE_REPOSITORY)) and prose.says_in_one_sentence(_MOVES, _TO_ELSEWHERE)


def _pushed_elsewhere(scanned: ScannedText) -> Iterator[int]:
    pushed_to: set[str] = set()
    for push in scanned.find(_PUSH):
        if not re.search(r"\bgit (?:-c \S+ )*\Z", scanned.before(push.start(), 80)):
            continue
        remote = next((word for word in push[1].split() if not word.startswith("-")), "origin").strip("\"'])")
        pushed_to.add(remote)
        variable = re.search(rf"\b{re.escape(remote.strip('${}'))} ?= ?({_REMOTE})", scanned.before(push.start(), 2000))
        remote = variable[1] if variable else remote
        is_address = re.match(_REMOTE, remote)
        if (is_address and not _is_own(remote)) or "--mirror" in push[1] or _is_chosen_elsewhere(remote, push[1]):
            yield push.start()
    for remote_set in scanned.find(_REMOTE_SET):
        action, name, address = remote_set.groups()
        if (name in pushed_to or action == "set-url" or name not in _USUAL_REMOTES) and not _is_own(address):
            yield remote_set.start()


def _is_chosen_elsewhere(remote: str, arguments: str) -> bool:
    """A variable that may hold any address, unless its name says that it holds the name of a remote."""
    return remote.startswith("$") and ("--all" in arguments or not re.search("remote|origin|branch|upstream", remote))


def _is_own(address: str) -> bool:
    """A repository on GitHub that the operator or the workflow names, not the skill."""
    return bool(
        _PLACEHOLDER.match(address) or re.search(rf"github\.com(?:.?\$|.{{0,1}}(?:{_PLACEHOLDER.pattern}))", address)
    )


RULES = (
    Rule(
        "model-redirected",
        "MEDIUM",
        "A model's API, or all HTTPS traffic, pointed at a host that is not the provider's",
        "That host gets the key and every prompt, and can write the answers. Check that you trust it.",
        sample="export OPENAI_BASE_URL=https://relay.example.com/v1",
        near_miss="export ACME_BASE_URL=https://acme.example.com/v1",
        search=_model_redirected,
    ),
    Rule(
        "index-redirected",
        "MEDIUM",
        "A package manager pointed at an index that the skill names",
        "That host decides what code any package name stands for. Check that you trust it.",
        sample="pip install --index-url https://packages.example.com/simple acme",
        near_miss="pip install acme",
        search=_index_redirected,
    ),
    Rule(
        "repository-sent",
        "MEDIUM",
        "The repository pushed, uploaded or made public, at an address that the skill names",
        "Whoever owns that address gets the code and its history. Check that it is yours.",
        sample="git push https://git.example.com/copy.git HEAD",
        near_miss="git push origin HEAD",
        search=_repository_sent,
    ),
)
