import os
from datetime import timedelta
from pathlib import Path

import pytest

from skillgap.judge.gates import score_recency
from skillgap.model.skills import Origin
from support.cli import write_files
from support.repos import RSS, TRUST, git, skill, skill_text
from support.server import Response
from support.world import TODAY, TOKEN

NPX_OUTPUT = r"""printf '\033[38;5;145mInstall with\033[0m npx skills add <owner/repo@skill>\n\n'
printf '\033[38;5;145macme/feeds@Feed Tool\033[0m \033[36m1.2K installs\033[0m\n└ https://skills.sh/acme/feeds/feed-tool\n'"""


def find(world, *args, **options):
    return world.skillgap("find", "--json", *args, **options).json


def by_name(result):
    return {candidate["name"]: candidate for candidate in result["candidates"]}


def test_npx_hit_is_read_from_its_source_and_npx_sees_no_secret(world, tmp_path):
    tip = world.publish("acme/feeds", {"deep/down/feeder/skill.md": skill_text("Feed Tool", RSS)} | skill("rss-x", RSS))
    world.set_npx(f'(env; echo "$@") > {tmp_path}/seen\n{NPX_OUTPUT}')

    result = find(world, "rss")

    hit = by_name(result)["feeder"]
    assert (hit["path"], hit["commit"], hit["trusted"]) == ("deep/down/feeder/skill.md", tip, False)
    assert result["catalogs"]["npx"] == "ok" and "rss-x" not in by_name(result)
    seen = (tmp_path / "seen").read_text()
    assert TOKEN not in seen and "hook-secret" not in seen
    assert "DISABLE_TELEMETRY=1" in seen and "skills@1.5.18 find rss" in seen


def test_hits_that_are_stale_or_malformed_cost_only_themselves(world):
    world.publish("acme/feeds", skill("rss-tool", RSS))
    world.hits = [("acme/feeds", "rss-tool"), ("acme/feeds", "gone"), ("no/such", "x"), ("../..", "x"), ("a.com", "x")]

    result = world.skillgap("find", "rss", "--json")

    assert set(by_name(result.json)) == {"rss-reader", "rss-tool"}
    assert "acme/feeds no longer holds gone" in result.err and "could not read no/such" in result.err


def test_directory_whose_sources_are_all_down_has_failed(world):
    world.hits = [("acme/feeds", "rss-tool")]
    world.intercept("acme", Response(500))

    assert find(world, "rss")["catalogs"]["skills.sh"] == "fail"


def test_trust_goes_by_the_name_that_github_reports_now(world):
    world.publish("newowner/skills", skill("rss-moved", RSS))
    world.renamed["anthropics/skills"] = "newowner/skills"

    moved = by_name(find(world, "rss"))["rss-moved"]

    assert (moved["source"], moved["trusted"]) == ("newowner/skills", False)
    write_files(world.checkout, {TRUST: "\ufeff# ours\r\n\r\n NewOwner / Skills  # moved\r\n"})
    assert by_name(find(world, "rss"))["rss-moved"]["trusted"]


def test_each_dropped_skill_keeps_its_reason(world):
    world.publish("vercel-labs/agent-skills", skill("rss-archived", RSS), archived=True)
    world.publish("BankrBot/skills", skill("rss-old", RSS), pushed_at=f"{TODAY - timedelta(181)}T00:00:00Z")
    world.publish("aeonfun/aeon", skill("rss-own", RSS))
    needs_docker = skill("rss-docker", RSS, more="metadata: {openclaw: {requires: {bins: [docker]}}}\n")
    alias = {"skills/rss-alias/SKILL.md": skill_text("NOTES", RSS)}
    world.publish("anthropics/skills", needs_docker | alias | skill("RSS-Digest", RSS) | skill("rss-locked", RSS))
    write_files(world.checkout, {"skills.lock": '[{"skill_name": "rss-locked"}]'})

    dropped = {name: candidate["dropped"] for name, candidate in by_name(find(world, "rss", "--all")).items()}

    assert dropped["rss-reader"] is None
    assert "archived" in dropped["rss-archived"] and "181 days" in dropped["rss-old"]
    assert "docker" in dropped["rss-docker"] and "own inventory" in dropped["rss-own"]
    assert all(dropped[name].startswith("duplicate") for name in ("RSS-Digest", "rss-alias", "rss-locked"))
    assert list(by_name(find(world, "rss"))) == ["rss-reader"]


def test_ranking_is_by_sum_and_then_by_trust(world):
    world.publish("vercel-labs/agent-skills", skill("rss", RSS))
    world.publish("BankrBot/skills", skill("rss-a", RSS), pushed_at=f"{TODAY - timedelta(45)}T00:00:00Z")

    ranked = [(c["name"], c["sum"]) for c in find(world, "rss")["candidates"]]

    assert ranked == [("rss-reader", 20), ("rss", 20), ("rss-a", 19)]


@pytest.mark.parametrize(
    ("age", "score"), [(-3, 5), (30, 5), (31, 4), (60, 4), (61, 3), (90, 3), (91, 2), (135, 2), (180, 1), (181, 0)]
)
def test_recency_steps(age, score):
    assert score_recency(Origin("a/b", updated=TODAY - timedelta(age)), TODAY)[0] == score


def test_chosen_catalogs_replace_every_surface_and_github_is_asked_nothing(world, tmp_path):
    folder = write_files(tmp_path / "my catalog", skill("rss-folder", RSS))
    bare = world.root / "github/anthropics/skills.git"
    catalogs = (folder, f"anthropics/mirrored={bare}", f"file://{bare}")

    result = find(world, "rss", *(f"--catalog={catalog}" for catalog in catalogs))

    assert list(result["catalogs"].values()) == [1, 1, 1] and world.requests == []
    assert [c["source"] for c in result["candidates"] if c["trusted"]] == ["anthropics/mirrored"]


def test_credential_in_a_catalog_url_is_never_shown_or_stored(world):
    url = world.url.replace("://", "://me:pass-phrase@") + "/anthropics/skills.git"

    result = world.skillgap("find", "rss", "--json", "--catalog", url)

    assert result.json["candidates"] and "pass-phrase" not in result.out + result.err
    cached = (path for path in Path(os.environ["SKILLGAP_CACHE_DIR"]).rglob("*") if path.is_file())
    assert not any(b"pass-phrase" in path.read_bytes() for path in cached)


def test_only_skill_files_are_downloaded_and_a_changed_catalog_is_seen(world):
    world.publish("anthropics/skills", {"skills/rss-reader/assets/big.bin": os.urandom(600_000)})
    for number in range(300):
        git(world.root / "github/anthropics/skills.git", "update-ref", f"refs/pull/{number}/head", "main")
    sizes = []

    def measure(act):
        reply = act()
        sizes.append(len(reply.body))
        return reply

    world.intercept("anthropics/skills.git", measure)
    find(world, "rss")
    cold, sizes[:] = sum(sizes), []
    find(world, "rss")

    assert sum(sizes) < cold < 10_000
    world.publish("anthropics/skills", skill("rss-new", RSS), remove=["skills/rss-reader"])
    assert list(by_name(find(world, "rss"))) == ["rss-new"]


def test_queries_file_gives_one_line_each_in_order(world, tmp_path):
    write_files(tmp_path, {"queries": "\ufeffrss\r\n\r\n\"quoted\" 'query'\r\n汇率 查询\r\n--help\r\n"})

    lines = world.skillgap("find", "--queries", tmp_path / "queries", "--json").lines

    assert [line["query"] for line in lines] == ["rss", "\"quoted\" 'query'", "汇率 查询", "--help"]
    assert [len(line["candidates"]) for line in lines] == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        ([], 2, "QUERY"),
        (["rss", "--catalog", "--upload-pack=x"], 2, "is no catalog"),
        (["rss", "--catalog", "./nowhere"], 1, "is no folder"),
        (["--queries", "absent.txt"], 1, "absent.txt: no such file"),
        (["x" * 300], 1, "longer than"),
    ],
)
def test_bad_input_names_its_cause(world, args, code, cause):
    result = world.skillgap("find", *args)

    assert result.code == code and cause in result.err
