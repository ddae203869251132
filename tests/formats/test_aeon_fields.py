import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.formats.aeon_fields import declared_secrets, with_fields
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.plaintext import decode

TOP = "---\nname: tides\ndescription: Tides.\n"
OURS = "  category: dev\n  requires:\n    - OWN_KEY\n"


def document(header, body="Body.\n"):
    return f"{TOP}{header}---\n{body}".encode()


@pytest.mark.parametrize(
    ("data", "newer", "older"),
    [
        (document("requires: [A_KEY, B_KEY?, lower]\n"), ("A_KEY", "B_KEY"), ("A_KEY", "B_KEY")),
        (document("metadata:\n  requires:\n    - A_KEY? # why\n  tags:\n    - TAG\n"), ("A_KEY",), ()),
        (document("metadata:\n  other:\n    requires: {env: [A_KEY, B_KEY]}\n"), ("B_KEY",), ()),
        (document("other:\n  requires: [A_KEY]\n", "requires: [B_KEY]\n"), (), ()),
        (b"\xef\xbb\xbf" + document("", "requires: [A_KEY]\n"), ("A_KEY",), ("A_KEY",)),
    ],
    ids=["inline", "block", "meant for another agent", "elsewhere", "body after a byte order mark"],
)
def test_secrets_are_read_as_aeons_script_reads_them(data, newer, older):
    assert (declared_secrets(data, "metadata"), declared_secrets(data, "top")) == (newer, older)


@pytest.mark.parametrize(
    ("header", "edited"),
    [
        ("", f"metadata:\n{OURS}"),
        ("category: x\nrequires:\n- A_KEY\nlicense: MIT\n", f"license: MIT\nmetadata:\n{OURS}"),
        ("metadata:\n  requires:\n  - A_KEY\n  by: me\n  category: x\nb: c\n", f"metadata:\n{OURS}  by: me\nb: c\n"),
        ("metadata:\n  a:\n    requires: [A_KEY]\n", f"metadata:\n{OURS}  a:\n    requires: [A_KEY]\n"),
    ],
)
def test_fields_go_first_under_metadata(header, edited):
    assert with_fields(document(header), "metadata", "dev", ["OWN_KEY"]) == document(edited)


@pytest.mark.parametrize("metadata", ['metadata: {"a": 1}\n', 'metadata:\n  {\n    "a": 1\n  }\n'])
def test_fields_go_to_the_top_where_metadata_is_json(metadata):
    expected = document(metadata).replace(b"name:", b"category: dev\nrequires: [OWN_KEY]\nname:")

    assert with_fields(document(metadata), "metadata", "dev", ["OWN_KEY"]) == expected


def test_file_that_is_right_already_keeps_every_byte():
    data = document("metadata:\n  requires:\n    - OWN_KEY?\n")

    assert with_fields(data, "metadata", None, ["OWN_KEY"]) == data


def test_declaration_that_no_edit_can_overrule_is_refused():
    with pytest.raises(InputError, match="cannot take `requires:`"):
        with_fields(b"<!--\n---\nrequires: [A_KEY]\n---\n-->\n" + document(""), "metadata", None, [])


FIELDS = [
    *("requires: [A_KEY]\n", "requires:\n  - A_KEY?\n", "category: x\n", "note: a: b\n", "# why\n"),
    *("metadata:\n    requires: [B_KEY]\n", "metadata:\n  a:\n    requires:\n      - B_KEY\n", "metadata: {a: 1}\n"),
]


@given(
    st.lists(st.sampled_from(FIELDS), max_size=4, unique_by=lambda field: field[:3]),
    st.sampled_from(["top", "metadata"]),
    st.sampled_from([[], ["OWN_KEY"]]),
    st.sampled_from([("", "\n"), ("\ufeff", "\n"), ("", "\r\n"), ("", " \n"), ("<!-- Built. -->\n", "\n")]),
)
def test_skill_receives_the_granted_secrets_and_no_other(fields, place, granted, form):
    text = document("".join(fields), "requires: [C_KEY]\n").decode()
    data = (form[0] + text.replace("\n", form[1])).encode()

    edited = with_fields(data, place, None, granted)

    assert list(declared_secrets(edited.replace(b"\r\n", b"\n"), place)) == granted
    before, after = (parse_document(decode(version), "") for version in (data, edited))
    assert (after.body, after.text("description")) == (before.body, "Tides.")
