"""What a person sees: weak matches, near misses, and enough to choose by."""

import os
import subprocess

from skillgap.judge.decision import in_order
from skillgap.model.answers import Answer
from support.cli import COMMAND, skillgap, write_files
from support.repos import skill

DOCKER = "Requires Docker.\n\n```bash\ndocker run tides\n```"
IN_PASSING = "Plan a sailing trip: weather, routes, provisions, crew lists and tide tables."


def test_weak_match_is_worth_a_message_only_when_a_person_asks(fork):
    fork.wish("tide tables")
    fork.publish(skill("sailing", IN_PASSING))

    night = fork.night()

    assert (night["mode"], night["message"]) == ("SEARCH_SKILL_EMPTY", None)
    assert "**Nearest miss:** sailing (acme/kit" in night["log"] and "only when a person asks" in night["log"]
    assert "Manual install: skillgap add acme/kit sailing" in fork.night("--var", "tide tables")["message"]


def test_weak_own_skill_is_offered_only_where_nothing_is_better(fork):
    fork.own("translator", "Translate text between languages.")

    (answer,) = fork.night("--var", "translate to chinese")["answers"]
    assert (answer["kind"], answer["skill"], answer["gap_fit"]) == ("enable", "translator", 3)

    fork.publish(skill("to-chinese", "Translate to Chinese."))
    assert fork.night("--var", "translate to chinese")["said"] == [("install", "to-chinese")]


def test_likeliest_kind_leads_among_weak_answers():
    def answer(kind, name, relevance, fit=3):
        return Answer(kind, "tides", name, None, "", "", fit=fit, relevance=relevance)

    weak = [answer("enable", "own", 0.4), answer("install", "fresh", 0.3), answer("install", "stale", 0.6)]

    assert [a.skill for a in in_order(weak)] == ["fresh", "stale", "own"]
    assert [a.skill for a in in_order([*weak, answer("upstream", "good", 0.5, fit=4)])] == ["good", "fresh", "stale"]


def test_find_shows_what_a_skill_does_needs_and_how_to_get_it(fork):
    tip = fork.publish(skill("tide-tables", "Look up tide tables.", "```bash\npip install tidecalc\n```"))

    out = fork.skillgap("find", "tide tables").out

    assert "Look up tide tables." in out and "Needs: pkg:tidecalc" in out
    assert f"Next: skillgap add acme/kit tide-tables --ref {tip}\n" in out


def test_find_explains_the_nearest_misses_and_keeps_quiet_about_a_broken_file(fork):
    fork.publish({**skill("tide-tables", "Look up tide tables.", DOCKER), "skills/odd/SKILL.md": "---\nname: odd\n"})

    result = fork.skillgap("find", "tide tables")

    assert "Nearest misses" in result.out and "bin:docker" in result.out and result.err == ""


def test_catalogs_with_no_match_are_counted(fork):
    fork.publish(skill("tide-tables", "Look up tide tables."))
    others = [f"--catalog=acme/{name}={fork.root / 'upstream'}" for name in "abc"]

    assert "Sources: acme/kit=1 (3 catalogs with no match)\n" in fork.skillgap("find", "tide tables", *others).out


def test_job_summary_of_a_dispatch_is_a_full_answer(fork):
    fork.publish({**skill("sailing", IN_PASSING), **skill("tides", "Look up tide tables.", DOCKER)})
    summary, catalog = fork.root / "summary.md", f"--catalog=acme/kit={fork.root / 'catalog'}"
    env = {"GITHUB_STEP_SUMMARY": str(summary), "SKILLGAP_MODEL": "off"}

    skillgap("run", "--dry-run", "--var", "tide tables", catalog, cwd=fork.root / "agent", env=env)

    for part in ("### 1. Install sailing", IN_PASSING, "**Needs:**", "    skillgap add acme/kit sailing", "bin:docker"):
        assert part in summary.read_text()


def test_repeated_search_reads_no_skill_again(tmp_path):
    catalog = write_files(tmp_path / "catalog", skill("tide-tables", "Look up tide tables.", "Run `curl -s $URL`."))
    find = [COMMAND[0], "-X", "importtime", *COMMAND[1:], "find", "tide tables", f"--catalog=acme/kit={catalog}"]
    (project := tmp_path / "project").mkdir()

    def search():
        env = os.environ | {"SKILLGAP_MODEL": "off"}
        return subprocess.run(find, cwd=project, env=env, capture_output=True, text=True, check=True)

    first, second = search(), search()

    assert first.stdout == second.stdout and "Install tide-tables" in second.stdout
    assert "tree_sitter" in first.stderr
    assert [name for name in ("tree_sitter", "needs.assess", "skill.facts", "jinja2") if name in second.stderr] == []
