"""What is private goes neither to a directory nor into a cache that strangers can restore."""

from pathlib import Path

import pytest

from skillgap.host.files import cache_dir
from support.cli import write_files
from support.repos import git, skill
from support.server import Response
from support.world import AGENT, refusal

RUNNER = {"GITHUB_ACTIONS": "true"}


def queries(world):
    return [request.query["q"] for request in world.requests if request.path == "/api/search"]


@pytest.mark.parametrize("private", [True, None], ids=["private", "unknown"])
def test_notes_go_to_a_directory_only_if_the_settings_name_it(world, private):
    world.publish(AGENT, private=private)
    world.set_npx(f"touch {world.root}/asked")

    report = world.run("--dry-run")
    assert (report["catalogs"]["npx"], report["catalogs"]["skills.sh"], queries(world)) == ("off", "off", [])
    assert any("skills.sh was left out" in warning for warning in report["warnings"])

    world.configure(skills_sh=True)
    assert world.run("--dry-run")["query"] in queries(world)
    assert not (world.root / "asked").exists()


def test_a_typed_query_and_a_public_repositorys_notes_go(world):
    assert world.run("--dry-run")["query"] in queries(world)
    world.publish(AGENT, private=True)
    world.run("--dry-run", "--var", "tide tables")
    assert "tide tables" in queries(world)


@pytest.mark.parametrize("how", ["private", "unknown", "by its address"])
def test_a_runners_cache_keeps_a_catalog_only_while_it_is_public(world, how):
    def kept(catalog):
        result = world.skillgap("find", "tide tables", "--catalog", catalog, env=RUNNER)
        assert "tide-tables" in result.out
        return [path for path in cache_dir().rglob("*") if path.is_file() and path.stat().st_size]

    world.publish("octo/inside", skill("tide-tables", "Look up tide tables."))
    if how != "by its address":
        assert any(path.suffix == ".pack" for path in kept("octo/inside"))
    world.publish("octo/inside", private=how == "private")
    if how == "unknown":
        world.intercept("/repos/", refusal(403, "No"))

    assert kept(f"{world.url}/octo/inside.git" if how == "by its address" else "octo/inside") == []


def test_notes_stay_in_if_any_remote_is_private_or_on_another_host(world):
    world.publish("octo/inside", {"README.md": "Ours"}, private=True)
    for url in (f"{world.url}/octo/inside.git", f"https://git.example.com/{AGENT}.git"):
        git(world.checkout, "config", "remote.work.url", url)
        assert world.run("--dry-run")["catalogs"]["skills.sh"] == "off"
    assert queries(world) == []


@pytest.mark.parametrize("file", [".netrc", ".gitconfig"])
def test_the_machines_own_credentials_let_no_private_source_into_the_index(indexed, file):
    signed = indexed.url.replace("//", "//me:made-up@")
    texts = {".netrc": "machine 127.0.0.1 login me password made-up\n"}
    write_files(Path.home(), {file: texts.get(file, f'[url "{signed}/"]\ninsteadOf = {indexed.url}/\n')})
    indexed.intercept("/sea/kit.git", Response(401, headers={"WWW-Authenticate": "Basic"}))

    assert list(indexed.skillgap("index", "--json").json["problems"]) == ["sea/kit"]
    assert not any("authorization" in request.headers for request in indexed.requests)
