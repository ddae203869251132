import pytest

from skillgap.sources.catalog import parse_catalog
from skillgap.sources.history import History
from skillgap.sources.source import read_source
from support.repos import commit, git, skill

PATH = "skills/tides/SKILL.md"


@pytest.mark.parametrize("spelling", ["{}", "file://{}"], ids=["folder", "remote"])
def test_history_gives_the_commits_and_contents_of_one_skill(tmp_path, spelling):
    folder = tmp_path / "source"
    first = commit(folder, skill("tides", "Tides.", "One"))
    other = commit(folder, skill("moon", "Moon."))
    second = commit(folder, skill("tides", "Tides.", "Two"))
    git(folder, "checkout", "-q", "-b", "side")
    aside = commit(folder, skill("tides", "Tides.", "Three"))
    git(folder, "checkout", "-q", "main")

    history = History(read_source(parse_catalog(spelling.format(folder), tmp_path)).tree)

    assert [each.id for each in history.commits(["skills/tides"])] == [second, first]
    assert [(c.id, c.author, c.subject) for c in history.commits([""], after=other)] == [(second, "Operator", "Change")]
    assert [tree.read([PATH])[PATH].split()[-1] for tree in history.trees(["skills/tides"])] == [b"Two", b"One"]
    assert [(each.commit, each.blob) for each in history.life([PATH])] == [
        (one, git(folder, "rev-parse", f"{one}:{PATH}")) for one in (second, first)
    ]
    assert (history.holds(first), history.holds(aside)) == (True, False)


def test_plain_folder_has_no_history(tmp_path):
    history = History(read_source(parse_catalog(str(tmp_path), tmp_path)).tree)

    assert (history.commits([""]), list(history.trees([""])), history.holds("0" * 40)) == ([], [], False)
