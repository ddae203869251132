"""Asks git and GitHub about our branches. It only reads; `state.py` says what the answers mean."""

from collections.abc import Iterable
from dataclasses import replace

from skillgap.errors import ServiceError
from skillgap.formats.ledger import Ledger
from skillgap.host.github import Pull
from skillgap.model.changes import ChangeKind, adds_a_skill, kind_of
from skillgap.proposals.branch import Branch, read_branch
from skillgap.proposals.state import Facts, in_doubt, is_settled
from skillgap.proposals.workspace import Workspace


class Survey:
    """The branches of one kind of change. Each is asked about once, and only if the ledger may be behind."""

    def __init__(self, workspace: Workspace, ledger: Ledger, kind: ChangeKind = "install") -> None:
        def is_ours(branch: str) -> bool:
            return adds_a_skill(branch) if kind == "install" else kind_of(branch) == kind

        self._workspace, self._ledger = workspace, ledger
        self._tips = {name: tip for name, tip in workspace.branches().items() if is_ours(name)}
        self._installed = frozenset(folder.name for folder in workspace.layout.skill_folders() if folder.exists())
        self._pulls: dict[str, Pull | None] = {}
        self._branches: dict[str, Branch] = {}
        self._open: dict[str, Pull] = {}
        self._failure: str | None = None
        try:
            if workspace.pulls:
                self._open = {pull.branch: pull for pull in workspace.pulls.open() if is_ours(pull.branch)}
        except ServiceError as error:
            self._failure = str(error)
        doubtful = filter(is_ours, in_doubt(ledger, self._tips, self._installed))
        self.look_up({*self._open, *doubtful})

    @property
    def facts(self) -> Facts:
        hosted = self._workspace.pulls is not None
        return Facts(hosted, dict(self._pulls), dict(self._branches), self._installed, self._failure)

    def look_up(self, names: Iterable[str]) -> None:
        """Also finds a decline that the ledger never saw."""
        try:
            for name in () if self._failure else sorted(set(names) - self._pulls.keys()):
                self._look_up(name)
        except ServiceError as error:
            self._failure = str(error)

    def _look_up(self, name: str) -> None:
        workspace = self._workspace
        pull = self._open.get(name) or (workspace.pulls.newest_for(name) if workspace.pulls else None)
        is_turned_down = pull and not (pull.open or pull.merged or pull.withdrawn)
        if workspace.pulls and pull and is_turned_down and not is_settled(self._ledger.proposals.get(name), pull):
            pull = replace(pull, lapsed=workspace.pulls.has_lapsed(pull.number))
        if name in self._tips and workspace.base:
            workspace.fetch_branch(name)
            branch = read_branch(workspace.git, workspace.base, name, self._tips[name])
            is_astray = pull and pull.open and pull.base != workspace.default_branch
            self._branches[name] = replace(branch, conflicts=True) if is_astray else branch
        self._pulls[name] = pull
