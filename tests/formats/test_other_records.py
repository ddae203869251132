"""Vercel's skills-lock.json and the marks of `gh skill`. The expected values are those of the real tools."""

import hashlib
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.gh_marks import Marks, in_one_spelling, read_marks, with_marks
from skillgap.formats.vercel_lock import folder_hash, folder_name, is_hash_of, parse_vercel_lock, with_vercel_entry

MARKS = Marks("https://github.com/acme/kit", "refs/heads/main", "ab" * 20, "skills/tides")
LOCK = {"version": 1, "skills": {"Tide Tables": {"source": "acme/kit", "sourceType": "github", "computedHash": "0"}}}

words = st.text("ab1 :#-'\"\né", max_size=8)
values = st.recursive(
    words | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab1:", min_size=1), inner, max_size=3),
    max_leaves=6,
)


def test_hash_is_that_of_the_tool():
    files = {"SKILL.md": b"a\n", "scripts/x.sh": b"b\n", "node_modules/x/index.js": b"Left out"}

    assert folder_hash(files) == "be4e91e8792dbe527d58a468a2d8280645fe55d7357480c01b0f49900bdb478d"


@pytest.mark.parametrize(
    "hashed", [b"SKILL.mda\n", b"SKILL.mda\r\n", b"SKILL.md\0a\n\0"], ids=["lf", "crlf", "skills.sh"]
)
def test_hash_is_recognised_wherever_it_was_made(hashed):
    recorded = hashlib.sha256(hashed).hexdigest()

    assert [is_hash_of(recorded, {"SKILL.md": data}) for data in (b"a\n", b"a\r\n", b"b\n")] == [True, True, False]


def test_paths_are_hashed_in_the_order_of_javascript():
    paths = ["a", "A", "é", "f", "LICENSE", "s/_x", "s/a_b", "s/a-b", "s/a.py", "s/a1", "s/ab", "SKILL.md"]

    assert folder_hash(dict.fromkeys(sorted(paths), b"")) == folder_hash({"".join(paths): b""})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lock_is_read_as_people_save_it(encoding):
    data = json.dumps(LOCK, indent=2).replace("\n", "\r\n").encode(encoding)

    assert [folder_name(key) for key in parse_vercel_lock(data)] == ["tide-tables"]
    assert json.loads(with_vercel_entry(data, "Tide Tables", None)) == {"version": 1, "skills": {}}


@pytest.mark.parametrize("text", ["[]", '{"version": 2}', "<<<<<<< ours\n", "{"])
def test_lock_that_cannot_be_read_is_an_error_that_names_it(text):
    with pytest.raises(InputError, match=r"skills-lock\.json"):
        parse_vercel_lock(text.encode())


@given(values)
def test_entry_of_any_other_shape_is_a_fault_of_that_entry_alone(value):
    (fault,) = parse_vercel_lock(json.dumps({"skills": {"a": value}}).encode()).values()

    assert fault.startswith("skills-lock.json, ")


def test_marked_file_is_spelled_as_gh_spells_it():
    source = "---\nname: tides\nversion: 1.0\ntags: [sea, {a: '1'}]\ndescription: |\n  One.\n  Two.\n---\n\n\nBody"

    assert with_marks(source.encode(), MARKS).decode().split("\n") == [
        *("---", "description: |-", "    One.", "    Two.", "metadata:", "    github-path: skills/tides"),
        *("    github-ref: refs/heads/main", f"    github-repo: {MARKS.repo}", f"    github-tree-sha: {'ab' * 20}"),
        *("name: tides", "tags:", "    - sea", '    - a: "1"', "version: 1", "---", "Body", ""),
    ]


@given(st.dictionaries(st.sampled_from(["description", "tags", "z"]), values))
def test_marking_keeps_every_value_and_can_be_read_back(fields):
    marked = with_marks(f"---\n{yaml.safe_dump(fields | {'zz': 'last'})}---\nBody\n".encode(), MARKS)

    read = parse_document(marked.decode(), "SKILL.md").fields
    assert ({key: read[key] for key in fields}, read_marks(marked), in_one_spelling(marked)) == (fields, MARKS, marked)


def test_persons_comment_in_the_frontmatter_is_kept():
    edited = b"---\nname: 'a # b'  # mine\n---\nBody\n"

    assert in_one_spelling(edited) == edited
    assert in_one_spelling(b'---\nname: "a # b"\n---\nBody\n') == b"---\nname: 'a # b'\n---\nBody\n"


@pytest.mark.parametrize("text", ["", "---\nname: a\n", "---\nmetadata: text\n---\n", "---\nmetadata: {a: b}\n---\n"])
def test_file_without_marks_has_none(text):
    assert read_marks(text.encode()) is None
