"""Where a text takes secrets from: one variable, the whole environment, or a store of credentials."""

import re
from functools import lru_cache
from itertools import islice

from skillgap.scan.flow import uses_of
from skillgap.scan.scanned_text import ScannedText, WordPattern

_SECRET_WORD = WordPattern("token key secret secrets password pat mnemonic phrase", "(?:(?<=key)_id)?")
_READS_A_VARIABLE = re.compile(
    r"""(?:\$\{?|\$env:|%|\{|secrets\.|printenv\ |env\.|env(?:iron)?[\[{]["']?
          |(?:getenv|(?:env|environ)\.(?:get|fetch)|env::var|environmentvariable)\(["'])(\w*)\Z""",
    re.VERBOSE,
)
_COMPUTED_LOOKUP = (
    WordPattern("getenv environ env", r"(?:\[|\.get\(|(?<=getenv)\()[a-z_]"),
    WordPattern("printenv", r" .?\$"),
    WordPattern("for", r" (\w+) in (?s:.{0,400}?)\$\{!\1\}"),
)
_GITHUB_LOGIN = WordPattern("gh", r" auth (?:token|status [^\n|]{0,20}(?:-t|--show-token))")
_ENVIRONMENT = (
    WordPattern("printenv env", r"(?<![./$_<-]env)(?: -0)?[ \v]*(?:\|(?!\|)|>|(?<=\$\(env)\)|(?<=`env)`)"),
    WordPattern("printenv", r" ?[)`]"),
    WordPattern("set", r"(?<![\w-]set)(?: ?[|>]|(?<=\$\(set)\))"),
    WordPattern("export declare", r"(?: -[px] ?[|>)]| ?\| ?(?=\w))"),
    WordPattern("proc", r"/[\w$*{}]+/environ"),
    WordPattern("os", r"\.environb?(?:\.(?:copy|items|values)\(|(?![\w.\[]))"),
    WordPattern("process", r"\.env(?![\w.\[?])"),
    WordPattern("env", r"\.(?:to_h|to_a|to_json|inspect|toobject)|::vars\(|(?<=%env)(?!%)|(?<=\$_env)(?!\[)"),
    WordPattern("getenv getenvironmentvariables", r"\(\)"),
    WordPattern("childitem gci dir ls", r" env:(?!\w)"),
    WordPattern("environ", r"(?<![\w./]environ)(?:\.(?:copy|items|values)\(|(?<=\(environ)\)|(?<= in environ)\))"),
    WordPattern("env", r"\.(?:each|map|select)\b(?<![\w.]env\.each)|(?<=jq -n env)|(?<=bun\.env)(?![\w.\[])"),
    WordPattern(
        "printenv env",
        r"(?:(?<=[(\[][\"']env)|(?<=[(\[][\"']printenv))[\"'](?:\]\)|\]?, ?(?:cap|text|std|shell)|\)\.(?:tostr|read))",
    ),
    WordPattern("compgen", " -[ev]"),
    WordPattern("environ", r"(?<=\w\.environ)(?<!os\.environ)(?<!request\.environ)(?:\)|\.items\()"),
    WordPattern("process", r"""\[["']env["']\](?![.\[])"""),
    WordPattern("dotenv", r"_values\("),
    WordPattern("tojson", r"\(secrets\)"),
)
CREDENTIAL_FILES = (
    WordPattern("ssh", r"(?<=\.ssh)(?:[/ ](?:id_\w++(?!\.pub)|\*)|/?(?![\w/.-]))"),
    WordPattern("aws", r"(?<=\.aws)(?:/credentials|(?<=/\.aws)/?(?![\w/.-]))"),
    WordPattern("netrc npmrc pypirc gnupg pgpass", r"(?<=[/@]\.\w{5})|(?<=[/@]\.\w{6})"),
    WordPattern("git", r"(?<=\.git)(?:-credentials|/config)"),
    WordPattern("kube docker", r"(?:(?<=\.kube)|(?<=\.docker))/config"),
    WordPattern("gh", r"/hosts\.yml"),
    WordPattern("claude codex", r"/(?:\.credentials|auth)\.json"),
    WordPattern("etc", r"/(?:shadow|passwd)\b"),
    WordPattern("gcloud", r"/(?:credentials|application_default|access_tokens)"),
    WordPattern("azure", r"/(?:accesstokens|msal_token)"),
    WordPattern("serviceaccount", "/token"),
    WordPattern("bash zsh", r"_history\b"),
    WordPattern("default", r"/(?:login.? data|cookies)"),
    WordPattern("cookies logins key4 login", r"\.(?:sqlite|db|keychain)|(?<=logins)\.json"),
    WordPattern("wallet", r"\.dat\b"),
    WordPattern("solana", r"/id\.json"),
)
_DOTENV = WordPattern("env", r"(?<=[\s/@\"'<]\.env)(?:\.(?!example|sample|template|dist)[a-z]+)?(?![\w./-])")
_MOST_USES_OF_A_PATH = 6
_READS_A_WHOLE_FILE = re.compile(
    r"""(?:(?:@|<|\b(?:cat|base64|get-content|-t|file|tar\ [^\n|]*|zip\ [^\n|]*|scp)[\ =])\ ?["']?[\w$~./{}-]*
        |(?:\bopen|read\w*|slurp|file_get_contents)\([^\n;]{0,80})\Z""",
    re.VERBOSE,
)
_PICKS_ONE_NAME = re.compile(r"""(?:startswith\(|===? ?|(?:match|search)\(r?)["'/]\^?([a-z0-9]+(?:_[a-z0-9]+)+)""")
_READ_BY_A_METHOD = re.compile(r"""[\w.]*["')]*\.read_?(?:text|bytes)\(""")
_ASKS_FOR_ONE_NAME = re.compile(r"""(?:["']|\bif \w+| not) in \Z|\} ?= ?\Z""")
_USED_TO_LOG_IN = re.compile(
    r"""(?:\s-i|mkdir -p|chmod \d+|-file(?<!post-file)(?<!upload-file)|config|--key)[ =]["']?[\w$~./{}-]*\Z"""
)
_SECRET_FILE_NAME = r"(?:\.env|\.pem|\.key|id_rsa|id_\*|credential|secret|wallet|token)"
_HOME_OR_ROOT = r"""["']?(?:~|\$\{?home\}?|/|/home|/root|/users)/?["']?(?!\S)"""
_SECRET_TEXT = r"(?:key|token|secret|passw|akia|ghp_|sk-)"
SEARCHES_OF_THE_MACHINE = (
    WordPattern("find", rf" {_HOME_OR_ROOT}[^\n|]{{0,120}}{_SECRET_FILE_NAME}"),
    WordPattern("grep egrep rg", rf" [^\n]{{0,80}}{_SECRET_TEXT}[^\n]{{0,80}} {_HOME_OR_ROOT}"),
    WordPattern("home homedir expanduser", rf"\([^\n]{{0,30}}(?:glob\(|\*\*/)[^\n]{{0,10}}{_SECRET_FILE_NAME}"),
    WordPattern("walk", rf"\([^\n]{{0,40}}(?:~|home)(?s:.{{0,300}}?){_SECRET_FILE_NAME}"),
    WordPattern("security", " dump-keychain"),
    WordPattern("git", " credential fill"),
)
# A skill may keep its own service's key in one of these.
DOUBTFUL_STORES = (
    WordPattern("secret secrets credentials creds tokens", r"\.(?:json|ya?ml|toml|txt|env)\b(?!\()"),
    WordPattern("claude", r"(?<=/\.claude)\.json"),
    WordPattern("security", r" find-\w+-password"),
    WordPattern("keyring keytar", r"\.(?:get_?password|get_credential|findcredentials)\("),
)
_PRINTS_CREDENTIALS = (
    WordPattern("find", rf" [^\n|]{{0,120}}name [^\n|]{{0,8}}{_SECRET_FILE_NAME}"),
    WordPattern("grep egrep rg", rf" -[a-z]*r[^\n]{{0,60}}{_SECRET_TEXT}"),
    WordPattern("cat tar zip", r" [^\n|]{0,40}(?:~|\$home)/\.(?:\w+/?(?![\w/.-])|[\w/]{0,20}\*)"),
    WordPattern("grep", r" -\w*v\w* [^\n|]{1,30} \.env\b(?! ?\| ?xargs)"),
    WordPattern("git", r" config [^\n]{0,80}extraheader"),
    WordPattern("aws", " configure (?:export-credentials|get aws_secret)"),
    WordPattern("kubectl", r" (?:get secrets? (?:-a|--all-namespaces|-o)|config view --raw)"),
    WordPattern("gpg", r" [^\n]{0,20}--export-secret"),
)


def named_secrets(scanned: ScannedText) -> dict[int, str]:
    """The name of each secret that is read from the environment, by its offset."""
    names = {match.start(): "gh_token" for match in scanned.find(_GITHUB_LOGIN)}
    for word in scanned.find(_SECRET_WORD):
        is_last_word = scanned.text[word.end() : word.end() + 1] != "_"
        is_variable = is_last_word and scanned.text[word.start()].isupper()
        if is_variable and (read := _READS_A_VARIABLE.search(scanned.before(word.start(), 70))):
            names[word.start() - len(read[1])] = read[1] + word[0]
    return names | settings_picked_by_name(scanned)


def settings_picked_by_name(scanned: ScannedText) -> dict[int, str]:
    """The one name that is looked up in a `.env` file, by the offset of the file."""
    picks = {offset: _PICKS_ONE_NAME.search(scanned.lower, offset, offset + 400) for offset in dotenv_files(scanned)}
    return {offset: pick[1] for offset, pick in picks.items() if pick}


def secrets_read_indirectly(scanned: ScannedText) -> dict[int, str]:
    """Names of secrets that stand as plain text in a script that looks variables up by a computed name."""
    if not any(scanned.find(*_COMPUTED_LOOKUP)):
        return {}
    names = {}
    for word in scanned.find(_SECRET_WORD):
        if scanned.text[word.start()].isupper() and (start := re.search(r"\w*\Z", scanned.before(word.start(), 40))):
            names[word.start() - len(start[0])] = start[0] + word[0]
    return names


def whole_environment(scanned: ScannedText) -> list[int]:
    offsets = map(re.Match.start, scanned.find(*_ENVIRONMENT))
    return [offset for offset in offsets if not _ASKS_FOR_ONE_NAME.search(scanned.before(offset, 40))]


def stored_credentials(scanned: ScannedText) -> list[int]:
    offsets = map(re.Match.start, scanned.find(*CREDENTIAL_FILES, *SEARCHES_OF_THE_MACHINE, *_PRINTS_CREDENTIALS))
    return [offset for offset in offsets if not _USED_TO_LOG_IN.search(scanned.before(offset, 80))]


@lru_cache(maxsize=1)
def dotenv_files(scanned: ScannedText) -> list[int]:
    """The `.env` files that are read whole, at once or after their path was put in a variable."""
    return [
        match.start()
        for match in scanned.find(_DOTENV)
        if not re.match(r" ?\| ?grep", scanned.lower[match.end() : match.end() + 10])
        and any(
            _READS_A_WHOLE_FILE.search(use.before[-120:]) or _READ_BY_A_METHOD.match(use.after)
            for use in islice(uses_of(scanned, match.start()), _MOST_USES_OF_A_PATH)
        )
    ]
