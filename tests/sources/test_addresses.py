from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.model.skills import REPOSITORY_NAME
from skillgap.sources.catalog import Catalog, name_to_record, parse_catalog, parse_recorded_source
from skillgap.sources.source import parse_address, read_address
from support.repos import commit, git, skill, skill_text

ROOT = Path("/agent")
TEXTS = st.lists(st.sampled_from([*"ab/=:@.-~# \n\0", "a/b", "https://", "ssh://", "/tree/"]), max_size=8).map("".join)


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    commit(folder, skill("feeds", "Old."))
    git(folder, "branch", "fix/typo")
    git(folder, "tag", "v1")
    commit(
        folder, skill("feeds", "New.") | skill("notes", "Notes.") | {"extra/mail/SKILL.md": skill_text("mail", "Mail.")}
    )
    return folder


def read(text, kit, **options):
    address = parse_address(text, ROOT)
    assert (address.catalog.name, address.catalog.on_github) == ("acme/kit", True)
    source = read_address(replace(address, catalog=Catalog("acme/kit", kit)), **options)
    return " ".join(s.description for s in source.skills)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("acme/kit", "New. Notes. Mail."),
        ("github:acme/kit/", "New. Notes. Mail."),
        ("acme/kit@notes", "Notes."),
        ("acme/kit/skills/feeds", "New."),
        ("acme/kit/skills", "New. Notes."),
        ("acme/kit/mail", "Mail."),
        ("acme/kit#v1", "Old."),
        ("acme/kit#fix/typo@feeds", "Old."),
        ("acme/kit@feeds#v1", "Old."),
        ("acme/kit/skills/feeds#v1", "Old."),
        ("acme/kit#COMMIT", "Old."),
        ("https://github.com/acme/kit/tree/v1", "Old."),
        ("github.com/acme/kit/tree/main/skills/notes/?tab=readme", "Notes."),
        ("https://www.github.com/acme/kit/blob/HEAD/extra/mail/SKILL.md#L3", "Mail."),
        ("https://github.com/acme/kit/tree/fix/typo/skills/feeds", "Old."),
        ("https://github.com/acme/kit/tree/COMMIT/skills", "Old."),
    ],
)
def test_every_spelling_gives_the_skills_that_it_names(kit, text, expected):
    assert read(text.replace("COMMIT", git(kit, "rev-parse", "v1")), kit) == expected


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("acme/kit@absent", {}, "'absent' not found"),
        ("acme/kit/skills/absent", {}, "has no folder skills/absent"),
        ("https://github.com/acme/kit/tree/absent/skills", {}, "no branch or tag absent$"),
        ("acme/kit#v1", {"branch": "main"}, "Give only one"),
    ],
)
def test_a_spelling_that_names_nothing_says_so(kit, text, options, cause):
    with pytest.raises(InputError, match=cause):
        read(text, kit, **options)


def test_other_hosts_and_folders_keep_their_meaning(tmp_path):
    (tmp_path / "a/b/c#d").mkdir(parents=True)
    url = "https://git.example.com/acme/kit.git"

    assert parse_address("a/b/c#d", tmp_path).catalog.location == tmp_path / "a/b/c#d"
    assert parse_address("acme/kit=a/b", tmp_path).catalog == Catalog("acme/kit", tmp_path / "a/b")
    for text in (f"{url}#v1", "https://git.example.com/acme/kit/-/tree/v1"):
        address = parse_address(text, tmp_path)
        assert (address.catalog, address.ref) == (Catalog(url, url), "v1")


@given(TEXTS)
def test_no_spelling_can_pass_for_a_git_option(text):
    try:
        address = parse_address(text, ROOT)
    except InputError:
        return
    assert not str(address.catalog.location).startswith("-")


@pytest.mark.parametrize(
    "text",
    [
        *("acme/kit=.", "acme/kit=https://example.com/x", "acme/kit/../../x", "acme/kit#v1", " acme/kit", "acme/kit\n"),
        *("", "kit", "~/kit", "--upload-pack=x", "ssh://-oProxyCommand=x/y", "ext::sh -c x", "git@host:-x", "./a\0"),
    ],
)
def test_a_recorded_source_is_no_mirror_and_no_option(text):
    with pytest.raises(InputError, match="is no source"):
        parse_recorded_source(text, ROOT)


@pytest.mark.parametrize(
    ("typed", "recorded", "is_local"),
    [
        ("acme/kit", "acme/kit", False),
        ("https://user:secret@example.com/kit.git", "https://example.com/kit.git", False),
        ("git@example.com:acme/kit.git", "git@example.com:acme/kit.git", False),
        ("file:///srv/kit", "file:///srv/kit", True),
        ("/srv/a=b", "/srv/a=b", True),
        ("/agent/vendor/kit", "./vendor/kit", True),
        (".", ".", True),
    ],
)
def test_a_recorded_source_reads_back(typed, recorded, is_local):
    assert name_to_record(parse_catalog(typed, ROOT), ROOT) == recorded
    catalog = parse_recorded_source(recorded, ROOT)
    assert (catalog.name, catalog.is_local) == (recorded, is_local)


@given(TEXTS)
def test_a_recorded_source_with_a_repositorys_name_is_on_github(text):
    try:
        catalog = parse_recorded_source(text, ROOT)
    except InputError:
        return
    assert catalog.on_github == bool(REPOSITORY_NAME.match(catalog.name))
