import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.formats.schedule import adds_only_disabled_entries, read_schedule, with_disabled_entries, without_entries

NEW = 'feeds: { enabled: false, schedule: "0 12 * * *" }'
FEEDS = {"feeds": True}
LAYOUTS = {
    "fallback comment": "skills:\n  a: { enabled: true }\n@\n\n  # --- Fallback\n  heartbeat: { enabled: true }\n",
    "no fallback": "# top\n# more\nskills:\n  a: { enabled: true }  # why\n@\n\n# Models\nmodel: x\n",
    "heartbeat first": "skills:\n  heartbeat: {}\n  a: { enabled: true }\n@\n",
    "heartbeat alone": "skills:\n@\n  heartbeat: { enabled: true }\n",
    "block entry": "skills:\n  a:\n    enabled: true\n    tags:\n      - x\n@\n\nmodel: x\n",
    "block text": "skills:\n  a:\n    var: |\n      two\n      lines\n@\nmodel: x\n",
    "text that ends like a comment": "skills:\n  a:\n    var: |\n      one\n      # two\n@\nmodel: x\n",
    "entry that is commented out": "skills:\n  a: {}\n@\n\n  # Paused\n  # b:\n    # var: x\n  heartbeat: {}\n",
    "note after text": "skills:\n  a:\n    var: |\n      one\n    enabled: true\n@\n\n    # Paused\n  heartbeat: {}\n",
    "quoted text that ends like a comment": 'skills:\n  a:\n    var: "post to\n      #general"\n@\n',
    "quoted key": '"skills" :\n  a: {}\n@\n',
    "brace in the first column": "skills:\n  a: {\n    enabled: true\n}\n@\nmodel: x\n",
    "braces over lines": "skills:\n  a: {\n    enabled: true,\n  }\n@\nmodel: x\n",
    "tabs": "skills:\t# all\n  a:\t{ enabled: true,\tvar: x }\t# why\n@\nmodel: x\t\n",
    "no entries": "skills:\n@\nmodel: x\n",
    "chain that is no YAML": "skills:\n  a: {}\n@\nchains:\n  c:\n    steps:\n      - skill: a, consume: [b]\n",
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(("bom", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_one_line_is_added_and_no_other_byte_changes(layout, bom, ending):
    before, after = ((bom + layout.replace("@\n", line)).replace("\n", ending).encode() for line in ("", f"  {NEW}\n"))

    assert with_disabled_entries(before, FEEDS) == after
    assert without_entries(after, ["feeds"]) == before


def test_indent_and_a_missing_last_newline_are_kept():
    assert with_disabled_entries(b"skills:\n    a: {}", FEEDS) == f"skills:\n    a: {{}}\n    {NEW}".encode()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("skills: {}\n", "The line to add is: feeds"),
        ("model: x\n", "The line to add is: feeds"),
        ("skills:\n  Feeds: {}\n", "already has an entry"),
        ("skills:\n  a: {\n", "not valid YAML"),
        ("skills:\n  - a\n", "expected `skills:`"),
        ("skills:\n<<<<<<< HEAD\n", "line 2 has a merge-conflict marker"),
    ],
)
def test_edit_that_cannot_be_exact_is_refused(text, cause):
    with pytest.raises(InputError, match=f"aeon.yml.*{cause}"):
        with_disabled_entries(text.encode(), FEEDS)


def test_enabled_follows_aeons_scheduler(tmp_path):
    (tmp_path / "aeon.yml").write_text("skills:\n  a: { enabled: true }\n  b: { var: x }\n  c:\n    var: x\n")

    assert read_schedule(tmp_path) == {"a": True, "b": False, "c": True}


PIECES = ["  {}: {{ enabled: true }}", "  {}:\n    enabled: false", "  # {} é\u2028", "\n# {}", "  {}:"]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(["", "  heartbeat: {}\n", "model: x"]))
def test_any_schedule_gains_exactly_the_entry(pieces, tail):
    before = ("skills:\n" + "".join(piece.format(f"s{n}") + "\n" for n, piece in enumerate(pieces)) + tail).encode()

    after = with_disabled_entries(before, FEEDS)

    assert after.replace(f"  {NEW}\n".encode(), b"") == before != after
    assert not adds_only_disabled_entries(before, after.replace(b"false, schedule", b"true, schedule"), FEEDS)


def test_entry_of_several_lines_goes_and_its_neighbours_comment_stays():
    before = b"skills:\n  a:\n    tags:\n      - x\n  # About b\n  b: {}\n"

    assert without_entries(before, ["a"]) == b"skills:\n  # About b\n  b: {}\n"
    with pytest.raises(InputError, match="Remove it by hand"):
        without_entries(b"skills: { a: {}, b: {} }\n", ["a"])
