"""The checks of `doctor` that ask GitHub. What the token may not see is `unknown`, never `ok`."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from skillgap.adopt.diagnosis import Diagnosis
from skillgap.errors import InputError, SkillgapError
from skillgap.formats.settings import SETTINGS_FILE
from skillgap.host.environment import github_token
from skillgap.host.git import Git
from skillgap.host.github import ALLOW_PULL_REQUESTS, RefusedError, RepositoryFacts, get_json, repository_facts
from skillgap.model.changes import BRANCH_PREFIXES, branch_of
from skillgap.model.gaps import GAP_LABEL
from skillgap.proposals.remote_workspace import repository_name
from skillgap.proposals.workspace import why_blocked
from skillgap.report.channels import CHANNEL_SECRETS, HOW_TO_SET_A_CHANNEL

_NO_TOKEN = "there is no token here (try GH_TOKEN=$(gh auth token))"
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
            raise InputError(self._facts)
        return self._facts

    def _get(self, path: str) -> dict[str, Any]:
        reply = get_json(f"/repos/{self._repository().full_name}/{path}")
        if not isinstance(reply, dict):
            raise InputError("GitHub sent a reply that makes no sense")
        return reply

    def push_rights(self) -> Diagnosis:
        check = "Token and push rights"
        if not self._remote:
            return Diagnosis(check, "problem", "There is no remote, so runs stay local.", "Push it to GitHub.")

        def problem() -> str | None:
            if not github_token():
                raise InputError(_NO_TOKEN)
            target = f"HEAD:refs/heads/{branch_of('install', 'doctor-probe')}"
            outcome = self._git.attempt("push", "--dry-run", str(self._remote), target)
            if outcome.code:
                return f"A trial push fails: {outcome.complaint}"
            return f"GitHub's API cannot be used: {self._facts}" if isinstance(self._facts, str) else None

        fix = "The token needs write access to contents, pull requests and issues; the workflows ask for it."
        return _diagnose(check, problem, "This token may push.", fix)

    def workflow_state(self, check: str, path: str) -> Diagnosis:
        def problem() -> str | None:
            state = self._get(f"actions/workflows/{quote(Path(path).name)}").get("state")
            if state is None:
                raise InputError("GitHub did not say whether it is switched on")
            cause = _SWITCHED_OFF.get(str(state), f"its state is {state}")
            return None if state == "active" else f"{path} is switched off on GitHub: {cause}."

        fix = f"Push {path} to the default branch, and enable it in the repository's Actions tab."
        return _diagnose(check, problem, f"It is {path}, and switched on.", fix)

    def branch_names(self, log_branch: str | None) -> Diagnosis:
        wanted = [f"{prefix}NAME" for prefix in BRANCH_PREFIXES.values()] + ([log_branch] if log_branch else [])

        def blocked(where: str, *listing: str) -> str | None:
            names = [line.partition("refs/heads/")[2] for line in self._git.run(*listing).splitlines()]
            reasons = list(filter(None, (why_blocked(name, names) for name in wanted)))
            return f"{where}, {'; '.join(reasons)}." if reasons else None

        def problem() -> str | None:
            here = blocked("In this checkout", "for-each-ref", "--format=%(refname)", "refs/heads")
            return here or (self._remote and blocked(f"On {self._remote}", "ls-remote", "--heads", self._remote))

        fix = "`git branch -m OLD NEW` renames a branch here; on GitHub, use the repository's Branches page."
        return _diagnose("Branch names", problem, "No branch is in the way of ours.", fix)

    def pull_requests_allowed(self) -> Diagnosis:
        def problem() -> str | None:
            allowed = self._get("actions/permissions/workflow").get("can_approve_pull_request_reviews")
            return None if allowed else "Actions may not open pull requests."

        return _diagnose("Actions may open PRs", problem, "It is allowed.", f"{ALLOW_PULL_REQUESTS}.")

    def branch_protection(self, log_branch: str | None) -> Diagnosis:
        def problem() -> str | None:
            branch = log_branch or self._repository().default_branch
            try:
                protected = self._get(f"branches/{quote(branch)}").get("protected")
            except RefusedError as error:
                # The log's own branch does not exist before the first run.
                if log_branch and error.status == 404:
                    return None
                raise
            return f"{branch} is protected, and may refuse the nightly log." if protected else None

        fix = f"If the log's branch is protected, set `log_branch: skillgap-log` in {SETTINGS_FILE}."
        if log_branch:
            fix = f"If {log_branch} is protected, exempt it, or choose another `log_branch` in {SETTINGS_FILE}."
        return _diagnose("Branch protection", problem, "The log's branch is not protected.", fix)

    def gap_label(self) -> Diagnosis:
        def problem() -> str | None:
            if not self._repository().has_issues:
                return "Issues are switched off, so nobody can ask for a skill in one."
            try:
                self._get(f"labels/{GAP_LABEL}")
            except RefusedError as error:
                if error.status != 404:
                    raise
                return f"There is no label {GAP_LABEL}, so no issue can ask for a skill."
            return None

        fix = f"With issues switched on, run: gh label create {GAP_LABEL} --description 'Asks for an agent skill'"
        return _diagnose("Issue label", problem, f"An issue with the label {GAP_LABEL} asks for a skill.", fix)

    def chat_secrets(self) -> Diagnosis:
        def problem() -> str | None:
            names = {secret.get("name") for secret in self._get("actions/secrets?per_page=100").get("secrets", ())}
            is_set = any(names.issuperset(secrets) for secrets in CHANNEL_SECRETS.values())
            return None if is_set else "None is set here or in the repository's secrets, so no message will be sent."

        return _diagnose("Chat channel", problem, "The repository's secrets name one.", HOW_TO_SET_A_CHANNEL)

    def state_backend(self) -> Diagnosis:
        def problem() -> str | None:
            backend = os.environ.get("STATE_BACKEND") or self._variable("STATE_BACKEND")
            stale = backend.strip().lower() == "issues"
            return "STATE_BACKEND is `issues`, so memory/cron-state.json goes stale." if stale else None

        fix = "If the repository variable STATE_BACKEND is `issues`, set it to `dual`."
        return _diagnose("State backend", problem, "Aeon keeps memory/cron-state.json current.", fix)

    def _variable(self, name: str) -> str:
        try:
            return str(self._get(f"actions/variables/{name}").get("value"))
        except RefusedError:
            # A 404 also hides what the token may not see. If the list can be read, the variable is truly absent.
            self._get("actions/variables")
            return ""


def _diagnose(check: str, problem: Callable[[], str | None], fine: str, fix: str) -> Diagnosis:
    try:
        found = problem()
    except SkillgapError as error:
        return Diagnosis(check, "unknown", f"Could not check: {error}.", fix)
    return Diagnosis(check, "problem", found, fix) if found else Diagnosis(check, "ok", fine)
