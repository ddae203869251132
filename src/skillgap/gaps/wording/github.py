"""The agent's own work on GitHub: pull requests that nobody merges, and what its token may not do."""

import re
from collections.abc import Iterator

from skillgap.gaps.judgement import Judgement
from skillgap.gaps.wording.signs import ANOTHER_FORK, says, secret_reports, sentences_of
from skillgap.gaps.wording.trouble import ANOTHER_PROJECTS_WORK, SETTLED
from skillgap.vocabulary import Cue, holds_any, read_words

_PR = r"(?:PRs?|pull[ -]requests?)"
_A_PULL_REQUEST = Cue(_PR, hints="pr prs pull")
_WAITING = Cue(
    r"stalled(?! threshold)|unmerged|(?:still not|not yet|never) (?:been )?merged|open for \d+ ?(?:d|days|weeks)",
    rf"{_PR}(?: #\d+)? (?:(?:is|are) )?(?:still|remains?) open|stale {_PR}|{_PR} (?:\w+ )?(?:backlog|pil(?:e|ing) up)",
    hints="stalled unmerged merged open stale backlog pile piling",
)
_NONE_WAITING = Cue(rf"(?:no|0|zero) (?:open|stalled) {_PR}|(?:open|stalled) {_PR}\W+(?:0|none)")
_OF_RIGHTS = Cue(
    r"\w*token|PAT|GH_[A-Z_]+|permi\w+|policy|scoped?|forbidden|40[13]|not accessible|settings?|(?:push|write) access",
)
_OF_A_WRITE = (
    "pr prs pull createpullrequest push pushed pushes pushing clone cloning fork forking private resolve write cross "
    "pat scope scoped permission"
)
_BY_GITHUB = Cue(
    r"40[13]|permi\w+|policy|forbid\w*|not accessible|settings?|(?:push|write) (?:access|rights)",
    r"token (?:lacks|can't|cannot|may not|has no)|(?:no|needs?|without) (?:an? )?PAT",
)
_FOR_ANOTHER_REASON = Cue(r"rate.?limit\w*|branch protection|protected branch|\d+ ?MB")
_BY_CHOICE = Cue(r"(?:did|do|does|will) not (?:push|fork|open|create)")
_A_REFUSAL = Cue(r"40[13]|permi\w+|forbid\w*|denied|access\w*|token|PAT")
_ELSEWHERE = Cue(r"(?:to|on|at) (?:the )?(?:[\w.-]+ )?registry|(?:to|on|at) (?:the )?(?P<name>[a-z]+)(?![\w/-])")
_CANNOT = r"(?:not|can't|cannot|couldn't|unable to|failed to)"
_IS_REFUSED = r"(?:blocked|failed|fails|denied|refused|rejected|forbidden|disabled|not permitted)"
_OPENED = Cue(
    rf"(?:opened|created|shipped):? (?:\w+ )?{_PR} ?#\d+|{_PR} (?:#\d+ )?(?:opened|created) via",
    hints="opened created shipped",
)
_SCOPE = Cue(
    r"(workflows?|repo|gist|project|(?:admin|read|write):[a-z_]{1,20})(?:['\"]?[ -](?:scoped?|permission)|: ?write)"
)
_RIGHT = Cue(r"(actions|checks|deployments|discussions|issues|packages|pages|statuses): ?write")
_GRANTED = Cue(r"(?:has|have|got) (?:the )?\S+[ -]scope|granted|=ok")
# Each reason is in words that follow a skill's name.
CREATING = Judgement("could not open a pull request", "create pull requests", "no-pull-request")
_WRITING = "github token write access"
_ASKING = Judgement("asked for a GitHub token", _WRITING, "access")
_LACKS = {
    CREATING: Cue(
        rf"{_CANNOT} (?:\w+ ){{0,2}}(?:create|open) (?:\w+ ){{0,2}}{_PR}",
        rf"{_PR}:? (?:\w+ ){{0,2}}not (?:be )?(?:auto-)?(?:created|opened)|createPullRequest"
        rf"|gh pr create\W+(?:\w+ )?(?:403|{_IS_REFUSED})",
        rf"{_PR} (?:creat\w+|step) (?:\w+ )?{_IS_REFUSED}",
        rf"(?:blocks?|forbids?|prevents?) (?:[\w-]+ ){{0,4}}(?:{_PR} creation|creating {_PR})",
    ),
    Judgement("could not reach a private repository", "private repository access", "access"): Cue(
        r"clon(?:e|ing) (?:\S+ ){0,2}(?:fail\w+|denied)|could not resolve to a repository",
        r"(?:can't|cannot|couldn't|could not|unable to|no) (?:clone|access|read|reach) (?:\w+ ){0,2}private",
    ),
    Judgement("could not write to another repository", _WRITING, "no-pull-request"): Cue(
        rf"{_CANNOT} (?:be )?(?:push(?:ed)?|fork)",
        rf"(?:push(?:es|ing)?|fork(?:ing)?) (?:to (?:\S+ ){{1,3}})?(?:was )?{_IS_REFUSED}",
        r"(?:no|lacks?) (?:\S+ )?(?:push|write) (?:access|permissions?|rights)",
    ),
    _ASKING: Cue(
        r"needs? (?:\S+ )?(?:push|write|cross-repo) (?:access|permissions?|rights)",
        r"(?:no|needs?|without) (?:an? )?(?-i:PAT)|(?-i:PAT) (?:\S+ ){0,5}(?:needed|required|missing)",
    ),
}


def lack_of_rights(text: str) -> Judgement | None:
    """It counts only where the text blames a token or a permission. Only `no-pull-request` is a refused write."""
    if not holds_any(text, _OF_A_WRITE) or not _OF_RIGHTS.search(text):
        return None
    parts = [sentence for sentence in sentences_of(text) if not ANOTHER_FORK.search(sentence)]
    whole = "; ".join(parts)
    lack = next(_lacks_in([part for part in parts if holds_any(part, _OF_A_WRITE)]), None)
    if lack is None or SETTLED.search(whole[whole.index(lack.sentence) :]):
        return None
    secret = _token_lacking(whole)
    # A push is also rejected when the branch has moved.
    is_for_rights = lack.symptom == "access" or secret or (_BY_GITHUB.search(whole) and _a_token_helps(lack.sentence))
    return lack._replace(secret=secret) if is_for_rights else None


def _a_token_helps(sentence: str) -> bool:
    """Not if the write went to another service, was refused for something else than rights, or was never tried."""
    if _BY_CHOICE.search(sentence) and not _A_REFUSAL.search(sentence):
        return False
    others = read_words("services") - {"github"}
    elsewhere = any(not place["name"] or place["name"].lower() in others for place in _ELSEWHERE.finditer(sentence))
    return not elsewhere and not says(_FOR_ANOTHER_REASON, sentence)


def _lacks_in(parts: list[str]) -> Iterator[Judgement]:
    """A missing scope comes first, as it also gets a push refused."""
    for sentence in parts:
        is_of_a_token = re.search(r"(?i)token|\bPAT\b|GH_|workflows", sentence)
        scope = (_SCOPE.search(sentence) or _RIGHT.search(sentence)) if is_of_a_token else None
        if scope and not _GRANTED.search(sentence):
            name = re.sub(r"^workflow$", "workflows", scope[1].lower()).replace(":", " ")
            reason = f"asked for a token with the {name} scope"
            yield Judgement(reason, f"github {name} scope", "access", sentence=sentence)
    for lack, cue in _LACKS.items():
        yield from (lack._replace(sentence=sentence) for sentence in parts if cue.search(sentence))


def _token_lacking(text: str) -> str | None:
    return next((name for name, lacks in secret_reports(text) if lacks and name.startswith(("GH_", "GITHUB_"))), None)


def opened_a_pull_request(text: str) -> bool:
    return _OPENED.may_match(text) and says(_OPENED, text.replace("*", ""))


def waits_reported(text: str) -> Iterator[tuple[str, bool]]:
    """Each sentence that says whether the agent's own pull requests are waiting."""
    if not (_A_PULL_REQUEST.may_match(text) and _WAITING.may_match(text)):
        return
    for sentence in filter(_A_PULL_REQUEST.search, sentences_of(text)):
        if _NONE_WAITING.search(sentence):
            yield sentence, False
        elif says(_WAITING, sentence) and not ANOTHER_PROJECTS_WORK.search(sentence):
            yield sentence, True


def judge_github_work(text: str) -> Judgement | None:
    """For a priority or an issue. One alone is weak, as the logs say whether the trouble goes on."""
    if lack := lack_of_rights(text):
        return lack._replace(reason=f"it says that the agent {lack.reason}", is_strong=False)
    if token := _token_lacking(" ".join(sentences_of(text))):
        return _ASKING._replace(reason=f"{token} is not set", secret=token, is_strong=False)
    return None
