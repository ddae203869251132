import pytest

from skillgap.gaps.report import as_the_rules_see_it
from skillgap.model.gaps import Gap


@pytest.mark.parametrize(
    ("entry", "names"),
    [
        ("`XAI_API_KEY` is still not set", {"XAI_API_KEY"}),
        ("DUNE_API_KEY and NANSEN_API_KEY are unset", {"DUNE_API_KEY", "NANSEN_API_KEY"}),
        ("Add the secrets A_TOKEN, B_TOKEN and GH_GLOBAL secret", {"A_TOKEN", "B_TOKEN", "GH_GLOBAL"}),
        ("No PINATA_JWT set", {"PINATA_JWT"}),
        ("XAI_API_KEY is set, DUNE_API_KEY is missing", {"DUNE_API_KEY"}),
        ("No XAI_API_KEY needed", set()),
        ("Skip the step if XAI_API_KEY is not set", set()),
        ("Searched with XAI_API_KEY; two dates missing", set()),
    ],
)
def test_wording_decides_whether_a_secret_is_missing(agent, entry, names):
    assert agent.log(19, entry).missing_secrets() == names


def test_notes_open_issues_and_recent_logs_count(agent):
    agent.write({"memory/MEMORY.md": "## Known limits\n- A_KEY not set\n- [x] Add B_KEY\n"})
    agent.file_issues(("C_KEY is missing", "config"), resolved=[("D_KEY is missing", "2026-03-18")])
    agent.log(19, "E_KEY unset").log(2, "F_KEY unset").log(20, "G_KEY unset", heading="### search-skill")
    assert agent.missing_secrets() == {"A_KEY", "C_KEY", "E_KEY"}


def test_the_last_word_on_a_secret_counts(agent):
    agent.prioritise("Set A_KEY").log(18, "B_KEY is set").log(19, "A_KEY is now set", "B_KEY expired")
    assert agent.missing_secrets() == {"B_KEY"}


def test_damaged_files_cost_only_themselves(agent):
    agent.write({"memory/MEMORY.md": "<<<<<<< ours\n", "memory/issues/INDEX.md/file": ""}).log(19, "A_KEY unset")
    assert agent.missing_secrets() == {"A_KEY"}


@pytest.mark.parametrize(
    ("line", "takes_another_skill"),
    [
        ("Bankr is slow", True),
        ("`BANKR_API_KEY` is invalid", False),
        ("Bankr answers 401", False),
        ("Could not open a PR: the token may not", False),
        ("Another fork cannot reach Bankr", None),
    ],
)
def test_need_that_the_advisor_names_is_held_to_the_same_rules(line, takes_another_skill):
    gap = as_the_rules_see_it(Gap("bankr", "advisor", line, quotes=(line,), may_install=False))
    assert (gap and gap.takes_another_skill) is takes_another_skill
