"""The checks of `doctor` that ask GitHub. What the token may not see is `unknown`, never `ok`."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skillgap.adopt.diagnosis import Problem, check
from skillgap.errors import ServiceError, SkillgapError
from skillgap.formats.settings import SETTINGS_FILE
from skillgap.host.environment import github_token
from skillgap.host.git import Git
from skillgap.host.github import ALLOW_PULL_REQUESTS, ANY_REFUSAL, RepositoryFacts, get_json, repository_facts
from skillgap.model.changes import BRANCH_PREFIXES, branch_of
from skillgap.model.gaps import GAP_LABEL
from skillgap.proposals.workspace import repository_name, why_blocked
from skillgap.report.channels import CHANNEL_SECRETS, HOW_TO_SET_A_CHANNEL

_NO_TOKEN = "there is no token here (try GH_TOKEN=$(gh auth token))"
_GIVE_RIGHTS = "The token needs write access to contents, pull requests and issues; the workflows ask for it."
_MOVE_THE_LOG = f"If it is protected, exempt it, or set a `log_branch` such as skillgap-log in {SETTINGS_FILE}."
_CREATE_THE_LABEL = f"With issues switched on, run: gh label create {GAP_LABEL} --description 'Asks for an agent skill'"
_SWITCHED_OFF = {
    "disabled_fork": "a fork starts with its schedules off",
    "disabled_inactivity": "the repository was idle for 60 days",
    "disabled_manually": "someone disabled it",
}


class GitHubDoctor:
    def __init__(self, root: Path) -> None:
        self._git = Git(root)
        self._remote = self._git.main_remote() if (root / ".git").exists() else None

    @cached_property
    def _facts(self) -> RepositoryFacts | str:
        if not self._remote or not github_token():
            return _NO_TOKEN if self._remote else "the repository has no remote"
        try:
            return repository_facts(repository_name(self._git, self._remote))
        except SkillgapError as error:
            return str(error)

    def _repository(self) -> RepositoryFacts:
        if isinstance(self._facts, str):
            raise ServiceError(self._facts)
        return self._facts

    def _get(self, path: str, absent: Collection[int] = ()) -> Any:
        return get_json(f"/repos/{self._repository().full_name}/{path}", absent=absent)

    @check("Token and push rights", _GIVE_RIGHTS)
    def push_rights(self) -> str:
        if not self._remote:
            raise Problem("There is no remote, so runs stay local.", "Push it to GitHub.")
        if not github_token():
            raise ServiceError(_NO_TOKEN)
        target = f"HEAD:refs/heads/{branch_of('install', 'doctor-probe')}"
        outcome = self._git.attempt("push", "--dry-run", self._remote, target)
        if outcome.code:
            raise Problem(f"A trial push fails: {outcome.complaint}")
        if isinstance(self._facts, str):
            raise Problem(f"GitHub's API cannot be used: {self._facts}")
        return "This token may push."

    def workflow_state(self, path: str) -> str:
        state = self._get(f"actions/workflows/{quote(Path(path).name)}").get("state")
        if state is None:
            raise ServiceError("GitHub did not say whether it is switched on")
        if state != "active":
            cause = _SWITCHED_OFF.get(str(state), f"its state is {state}")
            raise Problem(f"{path} is switched off on GitHub: {cause}.")
        return f"It is {path}, and switched on."

    @check("Branch names", "`git branch -m OLD NEW` renames a branch here; on GitHub, use the Branches page.")
    def branch_names(self, log_branch: str | None) -> str:
        wanted = [f"{prefix}NAME" for prefix in BRANCH_PREFIXES.values()] + ([log_branch] if log_branch else [])
        listings = {"In this checkout": ("for-each-ref", "--format=%(refname)", "refs/heads")}
        if self._remote:
            listings[f"On {self._remote}"] = ("ls-remote", "--heads", self._remote)
        for where, listing in listings.items():
            names = [line.partition("refs/heads/")[2] for line in self._git.run(*listing).splitlines()]
            if reasons := list(filter(None, (why_blocked(name, names) for name in wanted))):
                raise Problem(f"{where}, {'; '.join(reasons)}.")
        return "No branch is in the way of ours."

    @check("Actions may open PRs", f"{ALLOW_PULL_REQUESTS}.")
    def pull_requests_allowed(self) -> str:
        if not self._get("actions/permissions/workflow").get("can_approve_pull_request_reviews"):
            raise Problem("Actions may not open pull requests.")
        return "It is allowed."

    @check("Branch protection", _MOVE_THE_LOG)
    def branch_protection(self, log_branch: str | None) -> str:
        branch = log_branch or self._repository().default_branch
        # The log's own branch does not exist before the first run.
        reply = self._get(f"branches/{quote(branch)}", absent=[404] if log_branch else [])
        if reply and reply.get("protected"):
            raise Problem(f"{branch} is protected, and may refuse the nightly log.")
        return "The log's branch is not protected."

    @check("Issue label", _CREATE_THE_LABEL)
    def gap_label(self) -> str:
        if not self._repository().has_issues:
            raise Problem("Issues are switched off, so nobody can ask for a skill in one.")
        if self._get(f"labels/{GAP_LABEL}", absent=[404]) is None:
            raise Problem(f"There is no label {GAP_LABEL}, so no issue can ask for a skill.")
        return f"An issue with the label {GAP_LABEL} asks for a skill."

    @check("Chat channel", HOW_TO_SET_A_CHANNEL)
    def chat_secrets(self) -> str:
        names = {secret.get("name") for secret in self._get("actions/secrets?per_page=100").get("secrets", ())}
        if not any(names.issuperset(secrets) for secrets in CHANNEL_SECRETS.values()):
            raise Problem("None is set here or in the repository's secrets, so no message will be sent.")
        return "The repository's secrets name one."

    @check("State backend", "If the repository variable STATE_BACKEND is `issues`, set it to `dual`.")
    def state_backend(self) -> str:
        backend = os.environ.get("STATE_BACKEND") or self._variable("STATE_BACKEND")
        if backend.strip().lower() == "issues":
            raise Problem("STATE_BACKEND is `issues`, so memory/cron-state.json goes stale.")
        return "Aeon keeps memory/cron-state.json current."

    def _variable(self, name: str) -> str:
        if variable := self._get(f"actions/variables/{name}", absent=ANY_REFUSAL):
            return str(variable.get("value"))
        # A 404 also hides what the token may not see. If the list can be read, the variable is truly absent.
        self._get("actions/variables")
        return ""
