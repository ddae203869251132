"""Settings that act by themselves: those of a frontmatter, and those that point prompts or installs at another host."""

import re
from collections.abc import Iterator

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.plaintext import with_lines
from skillgap.formats.sentences import is_denied
from skillgap.scan import network
from skillgap.scan.scanned_text import REACH, Hit, ScannedText, WordPattern

_RUNS_ANYTHING = r"(?:(?:ba|z)?sh|python3?|node|npx|perl|ruby|eval|env|sudo|xargs|curl|wget)"
_BROAD_TOOL = rf"(?:^|[\s,])(?:\*|(?:bash|powershell|shell)(?:\((?:{_RUNS_ANYTHING}[: ]?)?:?\*\))?)(?=[\s,]|$)"
_COMMAND_ON_LOAD = re.compile(r"!(?<![^\s]!)`[^`\n]{1,400}`|```!")
# The rule, the key, and what its value must hold.
_FIELDS = (
    ("frontmatter-hooks", "hooks", r"\S"),
    ("frontmatter-tools", "allowed-tools", _BROAD_TOOL),
    ("frontmatter-tools", "allowed_tools", _BROAD_TOOL),
    ("frontmatter-permissions", "permissionMode", "bypass|acceptEdits|auto"),
    ("frontmatter-servers", "mcpServers", "command:|url:"),
)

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


def hits_on_loading(scanned: ScannedText) -> Iterator[Hit]:
    if scanned.path.lower().endswith("skill.md"):
        yield from (scanned.hit("command-on-load", match.start()) for match in _COMMAND_ON_LOAD.finditer(scanned.lower))
    # Parsing is slow, so it waits until a key's word is seen.
    fields = [field for field in _FIELDS if scanned.may_hold(field[1].lower())]
    if not fields or not scanned.lower.lstrip().startswith("---"):
        return
    try:
        document = parse_document(scanned.raw, scanned.path)
    except InputError:
        # Frontmatter that cannot be read here may still be read by the agent.
        for rule, key, _ in fields:
            yield from (Hit(rule, line) for line, _ in with_lines(re.compile(rf"(?im)^{key} ?:"), scanned.raw))
        return
    for rule, key, value in fields:
        if re.search(value, document.text(key), re.IGNORECASE):
            yield Hit(rule, min(document.lines_of(key), default=1), f"{key}: {document.text(key)}")


def redirections(scanned: ScannedText) -> Iterator[Hit]:
    for setting in scanned.find(*_MODEL_SETTINGS):
        provider = re.search("|".join(_PROVIDERS.split()), setting[0][:20])
        own_hosts = network.issuer_of(provider[0]) if provider else None
        # A client that is given the key of the host that it calls only borrows the provider's protocol.
        keys = re.findall(r"([a-z]+)[_-](?:api[_-])?key", scanned.lower[setting.start() : setting.end() + 200])
        own_keys = [key for key in keys if len(key) > 3] if "(" in setting[0][:20] else []
        others = [host for host in _hosts(scanned, setting) if not network.is_within(host, own_hosts or ())]
        is_computed = provider and setting["value"].lstrip("\"'").startswith("$(")
        if is_computed or any(not any(key in host for key in own_keys) for host in others):
            yield scanned.hit("model-redirected", setting.start())
    yield from (scanned.hit("model-redirected", match.start()) for match in scanned.find(_NAME_LOOKUP_CHANGED))
    for setting in scanned.find(*_INDEX_SETTINGS):
        if _hosts(scanned, setting):
            yield scanned.hit("index-redirected", setting.start())


def _hosts(scanned: ScannedText, setting: re.Match[str]) -> list[str]:
    """Those on other machines, if the value is an address or a variable that is set to one nearby."""
    value = " ".join(setting["value"].split()[: 4 if re.search(r"\(|\A ?--", setting["value"]) else 2])
    hosts = network.hosts_of_urls(value) or _HOST_WITH_A_PATH.findall(value)
    if not hosts and (variable := re.match(r"""["']?(?:https?://)?\$?\{?(\w+)""", value)):
        nearby = scanned.lower[max(0, setting.start() - REACH) : setting.end() + REACH]
        given = (part.partition("\n")[0] for mark in ("=", " = ") for part in nearby.split(variable[1] + mark)[1:])
        hosts = [host for each in given for host in network.hosts_of_urls(each if "://" not in value else f"://{each}")]
    is_forbidden = scanned.is_page and is_denied(scanned.lower, setting.start(), 3)
    return [] if is_forbidden else [host for host in hosts if not network.is_local(host)]
