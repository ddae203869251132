import pytest

from support.cli import write_files
from support.repos import RSS, agent_files, commit, skill


@pytest.fixture
def repo(tmp_path):
    return write_files(tmp_path / "repo", agent_files())


@pytest.fixture
def source(tmp_path):
    commit(tmp_path / "source", skill("feeds", RSS) | skill("pdf", "Read PDF files."), branch="trunk")
    return tmp_path / "source"
