"""Whether a skill asks for a credential that would let it act as the operator, or spend the operator's money."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from skillgap.formats.plaintext import with_lines
from skillgap.formats.sentences import clause_before, is_denied
from skillgap.model.skills import SKILL_FILE, SkillFile
from skillgap.skill.facts import readable_text
from skillgap.skill.secrets import JOB_TOKEN_NAMES, is_secret
from skillgap.text import printable
from skillgap.vocabulary import Cue

CredentialKind = Literal["github", "model", "chat", "wallet"]

_DESCRIPTION: dict[CredentialKind, str] = {
    "github": "a personal GitHub token",
    "model": "a model credential",
    "chat": "a chat credential",
    "wallet": "a wallet credential",
}

_MODEL_MAKER = (
    "(anthropic|claude|open ?ai|chatgpt|gpt|codex|gemini|vertex|bedrock|xai|grok|groq|mistral|cohere|deepseek|qwen"
    "|dashscope|doubao|minimax|moonshot|kimi|zhipu|openrouter|together ?ai|fireworks|cerebras|venice|ollama|litellm"
    "|hugging ?face|llm|inference|model( provider)?)"
)
_CHAT_SERVICE = "(telegram|discord|slack|whatsapp|mattermost|zulip|rocket ?chat|lark|feishu|wechat|wecom|dingtalk)"
_CHAIN = "(eth|ethereum|evm|sol|solana|btc|bitcoin)"

# These read a variable's name as lower-case words: `OPENAI_API_KEY` as "openai api key".
_KIND_BY_NAME: dict[CredentialKind, Cue] = {
    "github": Cue(r"gh|ghe|github|\A(my |your )?(pat|personal access token)"),
    "model": Cue(rf"{_MODEL_MAKER}|\A(ai|hf|together|google (ai|api))"),
    "chat": Cue(rf"{_CHAT_SERVICE}|bot token|\A(tg|line|matrix|signal|teams|chat)"),
    "wallet": Cue(
        "wallet|mnemonic|seed phrase|keypair|keystore|signer|deployer|bankr|privy|turnkey|fireblocks",
        f"(?<!ssh )(?<!gpg )(?<!pgp )(?<!tls )(?<!ssl )(?<!rsa )(?<!jwt )priv(ate)? ?key|{_CHAIN} (secret|key|pk)",
    ),
}
_NAME = re.compile(r"(?<![\w-])(?:[A-Za-z][A-Za-z0-9]*+(?:_[A-Za-z0-9]++)++|MNEMONIC\b)")
_WALLET_ENDING = re.compile(rf"(?:\A|_)(?:mnemonic|seed_phrase|keypair|privkey|(?:wallet|{_CHAIN})_(?:seed|pk))\Z")
# Code has many keys and tokens in lower case that are no secrets, so only these endings count there.
_LOWER_CASE_ENDING = re.compile(r"_(?:api_key|bot_token|webhook_url)\Z")

_KEY = "((api|access|auth|oauth|bot|user|app|session)[ -])"
_KIND_BY_WORDING: dict[CredentialKind, Cue] = {
    "github": Cue(
        r"github (\S{1,20} ){0,2}(personal access tokens?|personal tokens?|pats?)|personal github (access )?tokens?",
        r"(personal access tokens?|pats?) (\S{1,20} ){0,4}github|(fine-grained|classic) (pat|personal access token)s?",
        r"github\.com/settings/(personal-access-)?tokens|ghp_\w{0,40}|github_pat_\w{0,90}",
        "token with (the )?`?(repo|workflow|admin:org)`? scopes?|your (own )?github (access )?(token|password)",
    ),
    "model": Cue(
        f"{_MODEL_MAKER}('s)? ({_KEY}tokens?|api keys?|credentials?)|(your|an?) (?!model){_MODEL_MAKER} (key|token)",
        rf"api keys? (for|from|of) (an? |the |your )?{_MODEL_MAKER}|sk-(ant|proj|or)-\w{{0,40}}",
    ),
    "chat": Cue(
        f"{_CHAT_SERVICE} ({_KEY}?tokens?|(incoming )?webhook urls?|session strings?|credentials?)|bot tokens?",
        rf"tokens? (for|from|of) (an? |the |your )?({_CHAT_SERVICE}|@?botfather)|xox[bp]-\w{{0,40}}",
    ),
    "wallet": Cue(
        "(seed|recovery|mnemonic) (phrase|words)s?|(your|wallet|word) mnemonic|bankr (api )?key",
        f"(wallet|{_CHAIN}|deployer|signer)('s)? ((private|secret|signing) keys?|keypair|keystore)",
        "wallet('s)? (key|password)",
        r"private keys? (\S{1,20} ){0,4}wallets?|your private key|(?<=--)private-key",
    ),
}
_DEMAND_BY_DENIAL = Cue("if|cannot|can't|won't|fails?|unless|(not|never|don't) (work|run|start|proceed|continue)")
_LONGEST_NAME = 64
_MOST_IN_A_FILE = 200


@dataclass(frozen=True)
class Credential:
    kind: CredentialKind
    name: str
    """The variable. Empty where the skill asks in plain words."""
    file: str
    line: int

    def __str__(self) -> str:
        name = f" ({self.name})" if self.name else ""
        return f"{self.description}{name} at {self.file}:{self.line}"

    @property
    def description(self) -> str:
        return _DESCRIPTION[self.kind]


def sensitive_credentials(files: Sequence[SkillFile]) -> tuple[Credential, ...]:
    """Each once, from every file. One that is optional counts too, since a runner that has it would hand it over."""
    found: dict[tuple[str, str], Credential] = {}
    for file in sorted(files, key=lambda file: (file.path != SKILL_FILE, file.path)):
        visible = printable(readable_text(file.path, file.data))
        for credential in (
            *islice(_by_name(file.path, visible), _MOST_IN_A_FILE),
            *_by_wording(file.path, visible.lower()),
        ):
            found.setdefault((credential.kind, credential.name), credential)
    kinds_with_a_name = {kind for kind, name in found if name}
    return tuple(each for each in found.values() if each.name or each.kind not in kinds_with_a_name)


def sensitive_kind(name: str) -> CredentialKind | None:
    """The kind of a secret, by its name. The token that Actions makes for the job has none."""
    if name.upper() in JOB_TOKEN_NAMES:
        return None
    words = name.lower().replace("_", " ")
    return next((kind for kind, pattern in _KIND_BY_NAME.items() if pattern.search(words)), None)


def _by_name(path: str, text: str) -> Iterator[Credential]:
    for line, match in with_lines(_NAME, text):
        name = match[0]
        is_a_secret = is_secret(name) or _LOWER_CASE_ENDING.search(name) or _WALLET_ENDING.search(name.lower())
        if is_a_secret and (kind := sensitive_kind(name)):
            yield Credential(kind, name.upper()[:_LONGEST_NAME], path, line)


def _by_wording(path: str, text: str) -> Iterator[Credential]:
    # Prose is wrapped anywhere. A space in place of each line end keeps every position.
    unwrapped = text.replace("\n", " ").replace("\u2019", "'")
    for kind, pattern in _KIND_BY_WORDING.items():
        asked = next((match for match in pattern.finditer(unwrapped) if not _is_denied(text, match)), None)
        if asked:
            yield Credential(kind, "", path, text.count("\n", 0, asked.start()) + 1)


def _is_denied(text: str, match: re.Match[str]) -> bool:
    """A warning never to share a seed phrase asks for nothing, but "it cannot work without one" does."""
    clause = clause_before(text, match.start()) + text[match.end() : match.end() + 120].partition(". ")[0]
    return is_denied(text, match.start(), 6) and not _DEMAND_BY_DENIAL.search(clause)
