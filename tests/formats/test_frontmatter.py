import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.formats.frontmatter import parse_document
from skillgap.formats.plaintext import appended, decode

CLEAN = "---\nname: feeds\ndescription: Read café feeds.\n---\nBody\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        ("\n \n" + CLEAN.replace("---\n", "--- \n")).encode(),
        CLEAN.replace("name", "Name").replace("description", "DESCRIPTION").encode(),
        CLEAN.replace(": Read café", ": >-\n  Read café\n ").encode(),
        CLEAN.replace("name: ", "name:").encode(),
    ],
)
def test_file_as_people_save_it_reads_the_same(data):
    document = parse_document(decode(data), "f")

    assert (document.text("name"), document.text("description"), document.body) == (
        "feeds",
        "Read café feeds.",
        "Body\n",
    )


def test_unquoted_colon_spoils_no_other_field():
    document = parse_document("---\ndescription: Use when: feeds\n  break\ntags: [a, b]\nday: 2026-13-45\n---\n", "f")

    assert document.fields == {"description": "Use when: feeds break", "tags": ["a", "b"], "day": "2026-13-45"}
    assert (document.strict, document.lines_of("description"), document.body_line) == (False, range(2, 4), 7)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("name: x\n", "not closed"),
        (f"a: {'[' * 100_000}\n---\n", "nested deeper"),
        (f"{BOMB}---\n", "aliases"),
        ("a: &a [*a]\n---\n", "aliases"),
    ],
    ids=["unclosed", "deep", "bomb", "cycle"],
)
def test_refusal_names_file_and_cause(header, cause):
    with pytest.raises(InputError, match=f"^SKILL.md: .*{cause}"):
        parse_document(f"---\n{header}", "SKILL.md")


@given(st.dictionaries(st.from_regex(r"[a-z]{3,8}_", fullmatch=True), st.text(), min_size=1), st.text())
def test_any_dumped_fields_and_body_read_back(fields, body):
    document = parse_document(f"---\n{yaml.safe_dump(fields)}---\n{body}", "f")

    assert (document.fields, document.body) == (fields, body)


@given(st.lists(st.sampled_from([*"ab:-[]{}&*!|>'\"#%\t ", "\n", "k: ", "!!int ", "\x00", "<<: ", "? "])).map("".join))
def test_any_header_gives_fields_or_a_clear_error(header):
    try:
        document = parse_document(f"---\n{header}\n---\n", "f")
    except InputError as error:
        assert str(error).startswith("f: ")
    else:
        assert all(isinstance(document.text(key), str) for key in document.fields)


@given(
    st.text("ab é\n", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"])
)
def test_appending_keeps_every_byte_and_starts_a_new_line(text, encoding, ending):
    data = text.replace("\n", ending).encode(encoding)

    result = appended(data, "new é\n")

    assert result.startswith(data) and decode(result) == text.removesuffix("\n") + "\nnew é\n"


@pytest.mark.parametrize(
    "comment", ["<!-- Generated. -->\n", "<!--\n---\n-->\n\n<!-- b -->\n", "# Generated\n# twice\n"]
)
def test_a_comment_may_stand_above_the_frontmatter(comment):
    document = parse_document(f"{comment}---\ndescription: Reads feeds.\n---\nBody\n", "SKILL.md")

    assert (document.text("description"), document.body) == ("Reads feeds.", "Body\n")
    assert document.header_line == comment.count("\n") + 2


@pytest.mark.parametrize("text", ["# Title\n---\nNote: a rule.\n---\n", "<!-- a -->\n---\ndescription: Not closed.\n"])
def test_a_rule_below_a_heading_or_comment_opens_no_frontmatter(text):
    assert parse_document(text, "SKILL.md").header is None
