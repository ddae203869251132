import base64
import json
import zlib
from copy import deepcopy
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.bench.generate import generate_ledger
from skillgap.errors import InputError
from skillgap.formats.ledger import MAX_ENTRIES, Ledger, OwedMessage, dump_ledger, parse_ledger, replay
from skillgap.formats.licence import identify_licence, is_permissive
from skillgap.formats.lock import LockEntry, parse_lock, with_entries
from skillgap.formats.record import pack_record, unpack_record
from skillgap.formats.settings import Settings, parse_settings
from skillgap.layouts.layout import parse_trust_list
from skillgap.model.changes import Record
from skillgap.model.gaps import Gap
from skillgap.model.skills import Candidate, Fit, Origin, Skill

DAY = date(2026, 3, 10)
KEYS = st.sampled_from([*Settings.__struct_fields__, *Ledger.__struct_fields__, *LockEntry.__struct_fields__])
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
NAMES = st.from_regex(r"[a-z][a-z0-9-]{0,8}", fullmatch=True)


@pytest.mark.parametrize(
    ("parse", "label", "kind"),
    [
        (parse_lock, "skills.lock", list),
        (lambda data: parse_ledger(data, "ledger.json"), "ledger.json", Ledger),
        (lambda data: parse_settings(data.decode()), ".github/skillgap.yml", Settings),
    ],
)
@given(value=ANY_JSON)
def test_any_content_opens_or_is_refused_by_name(parse, label, kind, value):
    try:
        assert isinstance(parse(json.dumps(value).encode()), kind)
    except InputError as error:
        assert str(error).startswith(label)


@given(st.lists(st.fixed_dictionaries({"skill_name": st.text(), "from_another_tool": ANY_JSON}), max_size=4))
def test_new_lock_entry_keeps_all_that_was_stored(rows):
    assert json.loads(with_entries(json.dumps(rows).encode(), [LockEntry("new")])) == [*rows, {"skill_name": "new"}]


@given(st.dictionaries(st.text(), st.dates()), st.text())
def test_ledger_reads_back_as_written(resting, text):
    ledger = Ledger(resting=resting, owed={"key": OwedMessage(DAY, text, text)})

    assert parse_ledger(dump_ledger(ledger), "ledger.json") == ledger


def test_replay_keeps_what_another_job_wrote_meanwhile():
    before = Ledger(resting={"ours": DAY, "theirs": DAY})
    after, theirs = deepcopy(before), Ledger(revision=7, resting={"ours": DAY, "new": DAY})
    del after.resting["ours"]
    after.resting["added"] = DAY

    assert replay(before, after, theirs) == Ledger(revision=8, resting={"new": DAY, "added": DAY})


def test_record_quotes_neither_the_notes_nor_the_catalog():
    skill = Skill("tides", "Tides", "QUOTED", Origin("a/b", unreachable="QUOTED"), "SKILL.md", "tides", "QUOTED")
    gap = Gap("tides", "logs", "A wish", quotes=("QUOTED",), secret="QUOTED")
    top = (Candidate(skill, Fit(5, 1.0, "It fits."), True, 5, "It is new.", caution="QUOTED"),)

    packed = pack_record(Record("install", "tides", "a/b", gap=gap, top=top))

    assert b"QUOTED" not in zlib.decompress(base64.b64decode(packed))
    assert unpack_record(packed).top[0].skill.selector == "tides"


def test_ledger_stays_bounded():
    ledger = parse_ledger(generate_ledger(DAY, MAX_ENTRIES + 50), "ledger")

    assert (len(ledger.proposals), len(ledger.announced), len(ledger.resting)) == (MAX_ENTRIES, MAX_ENTRIES, 7)


@given(NAMES, NAMES, st.sampled_from(["{}", "  {}  # why", "\n#x\n{}/\n"]), st.booleans())
def test_trust_covers_the_listed_source_and_no_look_alike(owner, repo, line, whole_owner):
    trust = parse_trust_list(line.format(owner.upper() if whole_owner else f"{owner}/{repo}".upper()), "trust.txt")

    assert f"{owner}/{repo}" in trust
    assert (f"{owner}/{repo}x" in trust) == whole_owner
    assert not any(name in trust for name in (f"{owner}x/{repo}", f"{owner}/{repo}/x", f"https://{owner}/{repo}"))


def test_settings_tolerate_case_and_name_a_wrong_value():
    assert parse_settings("Rest-Days: 3\nnpx: no\nsecrets:\n") == Settings(rest_days=3, npx=False)
    with pytest.raises(InputError, match=r"skillgap\.yml.*rest_days"):
        parse_settings("rest_days: soon")


@pytest.mark.parametrize(
    ("text", "permissive"),
    [
        ("Copyright. All rights reserved.\nRedistribution and use in source\nand binary forms", True),
        ("Apache License, with the Commons Clause", False),
        ("CC-BY-NC-4.0", False),
        ("AGPL-3.0", False),
        ("mit", True),
        ("You must submit a form.", False),
    ],
)
def test_licence_is_permissive_only_if_known_to_be(text, permissive):
    assert is_permissive(identify_licence(text)) == permissive


def test_settings_take_a_choice_and_the_advisors_keys_in_any_case():
    typed = "Layout: Plain\nadvisor: {Protocol: OpenAI, URL: 'https://example.com/V1', Model: Small, secret: MY_KEY}\n"

    settings = parse_settings(typed)

    assert (settings.layout, settings.advisor.protocol) == ("plain", "openai")
    assert (settings.advisor.url, settings.advisor.model) == ("https://example.com/V1", "Small")
