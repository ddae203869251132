"""The install step of a run: install on a branch, review it, push it and open its pull request."""

from functools import partial

from msgspec.structs import replace

from skillgap.changes.add import add_skills
from skillgap.changes.aftercare import is_generated, run_after_install
from skillgap.changes.review import Rules, review_branch
from skillgap.errors import InputError, ServiceError
from skillgap.formats.ledger import Proposal
from skillgap.host.environment import github_server_url
from skillgap.judge.needs import hosts_named
from skillgap.layouts import layout_of
from skillgap.layouts.layout import read_trust_list
from skillgap.model import BRANCH_PREFIX, Review, RunReport
from skillgap.publish.history import History, Install
from skillgap.publish.pull_request import LABEL, chores_for_a_person, ensure_pull_request, pull_request_text
from skillgap.publish.record import Record, commit_install
from skillgap.publish.remote_workspace import RemoteWorkspace
from skillgap.publish.workspace import Workspace
from skillgap.sources.catalog import Catalog
from skillgap.sources.source import Source


class Proposer:
    def __init__(self, workspace: Workspace, history: History, mirrors: tuple[Catalog, ...], report: RunReport) -> None:
        self._workspace, self._history, self._report = workspace, history, report
        layout = layout_of(workspace.root, workspace.settings)
        self._rules = Rules(layout, workspace.settings, read_trust_list(layout), mirrors)

    def install(self, record: Record, source: Source) -> Install:
        """Through the same code as `add`, in the scratch worktree."""
        settings, worktree = self._workspace.settings, self._workspace.scratch
        add_skills(
            layout_of(worktree.folder, settings), source, [record.top[0].skill], self._report.today, settings.category
        )
        run_after_install(worktree.folder, settings)
        return Install(record, commit_install(worktree, record, partial(is_generated, settings=settings)))

    def review(self, install: Install) -> Review:
        """Checks on a pull request that a workflow opened wait for approval, so the run reviews its own work."""
        review = review_branch(self._workspace.git, self._workspace.base or "HEAD", install.commit, self._rules)
        if review.failed:
            details = (f"{check.name}: {check.detail}" for check in review.failed)
            raise InputError(f"its branch fails the review ({review.failed[0].name})", *details)
        return review

    def publish(self, install: Install, review: Review | None) -> None:
        """Safe to repeat: each part that a killed run finished is found done. An open PR needs no `review`."""
        workspace, history, report = self._workspace, self._history, self._report
        name, skill, pull = install.record.name, install.record.top[0].skill, install.pull
        if history.branches.get(name) != install.commit:
            workspace.put_branch(name, install.commit, replacing=history.branches.get(name))
        report.branch = BRANCH_PREFIX + name
        if review:
            report.pr_text = self._describe(install.record, review)
            if isinstance(workspace, RemoteWorkspace):
                pull = ensure_pull_request(workspace.pulls, name, workspace.default_branch, report.pr_text)
        proposal = Proposal("open", report.today, install.record.gap.query, skill.origin.name, commit=install.commit)
        if pull:
            proposal = replace(proposal, pr=pull.number, url=pull.url, needs_label=True)
        history.ledger.proposals[name] = proposal
        history.unfinished.pop(name, None)
        report.installed, report.pr_url = skill, proposal.url
        self.ensure_labels()

    def _describe(self, record: Record, review: Review) -> str:
        workspace = self._workspace
        files_url = None
        if isinstance(workspace, RemoteWorkspace):
            files_url = f"{github_server_url()}/{workspace.pulls.repository}/blob/{workspace.base}"
        chores = chores_for_a_person(workspace.root, workspace.settings)
        return pull_request_text(record, review, hosts_named(review.files), chores, files_url)

    def ensure_labels(self) -> None:
        """The label keeps Aeon's auto-merge away, so one that failed is tried again on every run."""
        proposals = self._history.ledger.proposals
        for name, proposal in proposals.items():
            if proposal.state == "open" and proposal.needs_label and proposal.pr:
                try:
                    if pulls := self._workspace.pulls:
                        pulls.add_label(proposal.pr, LABEL)
                        proposals[name] = replace(proposal, needs_label=False)
                except ServiceError as error:
                    self._report.notes.append(f"The pull request of {name} lacks the label {LABEL}: {error}.")
