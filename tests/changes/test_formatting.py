"""A formatter's work is no edit, and any other change is one."""

import random

import pytest

from skillgap.changes.formatting import essence, same_but_for_formatting, without_formatting
from skillgap.changes.updating.merge import diff_of, merge_files
from skillgap.model.skills import SkillFile


def fenced(language, code):
    return f"```{language}\n{code}\n```\n"


TABLE, PADDED = (
    "| Tide | Wait |\n|---|---|\n| Spring | 2 |\n",
    "| Tide   | Wait |\n| ------ | ---- |\n| Spring | 2    |\n",
)
FORMATTED = [
    ("a.md", TABLE, PADDED),
    ("a.md", "* *One*\n* __Two__ a_b\n", "\ufeff- _One_\r\n- **Two** a\\_b\r\n\r\n"),
    ("a.md", "Steps:\n1. One\n1. Two\n", "Steps:\n\n1. One\n2. Two\n"),
    ("a.md", "Title\n=====\nA long\nline, see https://a.example", "# Title\n\nA long line, see <https://a.example>\n"),
    (
        "SKILL.MD",
        "---\nname: 'a'\ndescription: One two\n---\nText",
        '---\nname: "a"\ndescription: >\n  One\n  two\n---\n\nText\n',
    ),
    ("a.md", fenced("js", "const f = x => g('a', {b: 1})"), fenced("js", 'const f = (x) =>\n  g("a", { b: 1, });')),
    ("a.json", '{"a":[1,2]}', '{\n  "a": [1, 2]\n}\n'),
    ("a.py", "def f( a ):\n  return {'a':a} # Why", 'def f(a):\n    return {"a": a}  # Why\n'),
]
EDITED = [
    ("a.md", TABLE, PADDED.replace("2", "9")),
    ("a.md", TABLE, TABLE.replace("2 |", "2 | hidden words |")),
    ("a.md", "Text\n", "Text\n\n[//]: # (hidden words)\n"),
    ("a.md", "[a](https://a.example/b/c)", "[a](https://a.example/c/b)"),
    ("a.md", "- One\n- Two\n", "- One\n  - Two\n"),
    ("a.md", "Do it", "~~Do it~~"),
    ("a.md", "`rm -r ./a`", "`rm -r . /a`"),
    ("a.md", fenced("bash", "echo '$A'"), fenced("bash", 'echo "$A"')),
    ("a.js", "x = (a + b) * c", "x = a + b * c"),
    ("a.js", "f(g(a), b)", "f(g(a, b))"),
    ("a.js", "if (a) { b(); c() }", "if (a) { b() } c()"),
    ("a.js", "f('a')", "f(a)"),
    ("a.py", "if a:\n  b()\n  c()\n", "if a:\n  b()\nc()\n"),
    ("a.yml", "a: '1'", "a: 1"),
]


@pytest.mark.parametrize(("path", "one", "other"), FORMATTED + EDITED)
def test_pairs(path, one, other):
    assert same_but_for_formatting(path, one.encode(), other.encode()) == ((path, one, other) in FORMATTED)


def test_edit_in_a_formatted_page_merges_with_a_change_to_its_table():
    old, yours, new = (
        [SkillFile("SKILL.md", f"# Tides\n\n{intro}\n\nThen:\n\n{table}".encode())]
        for intro, table in (("Read.", TABLE), ("Read twice.", PADDED), ("Read.", TABLE.replace("2", "3")))
    )

    merge = merge_files(old, yours, new)

    assert not merge.conflicts and merge.files[0].data == new[0].data.replace(b"Read.", b"Read twice.")


@pytest.mark.parametrize("seed", range(3))
def test_any_text_can_be_compared_and_undoing_the_formatting_loses_no_word(seed):
    choose = random.Random(seed)
    pieces = [text for _, *pair in FORMATTED + EDITED for text in pair] + ["---\n", "\n\n", "```", "> ", "[" * 50]
    for _ in range(40):
        one, other = ("\n".join(choose.choices(pieces, k=5)).encode() for _ in range(2))
        assert all(essence(f"a.{kind}", one) for kind in ("md", "js", "py", "json", "yml"))
        assert without_formatting("a.md", one, one) == one
        words = [
            sorted(filter(bytes.isalpha, (bytes([b]) for b in text)))
            for text in (one, without_formatting("a.md", one, other))
        ]
        assert words[0] == words[1]


def test_file_of_very_many_lines_is_not_shown_line_by_line():
    assert diff_of("tides", [], [SkillFile("a.md", b"a\n" * 100_000)]).endswith("too large to show")
