import html
import re
import shlex

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from skillgap.answers.repository import add_command
from skillgap.cli.output import format_outputs
from skillgap.model.skills import Origin, Skill
from skillgap.report.channels import escape_for_discord, escape_for_slack, split_message
from skillgap.text import defang, for_terminal, markdown_code, markdown_text
from support.cli import ROOT

PIECES = [
    *"\\`*_[]()<>|~&!#@$:-+=. \n\r\t\x1b\x00\x85\u200b\u202e\u2028a1🎉",
    *("https://a.b", "www.a.b", "a.zip", "&#64;", "::", "##[", "GH-1", "\x1b[31m", "```", "---", "<!channel>"),
]
TRICKY = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@given(TRICKY)
def test_markdown_text_renders_as_its_own_words(text):
    rendered = MARKDOWN.render(markdown_text(text)).strip().removeprefix("<p>").removesuffix("</p>")

    assert html.unescape(rendered) == defang(text) and "<" not in rendered


@given(TRICKY)
def test_table_cells_keep_their_place(text):
    rendered = MARKDOWN.render(f"|a|b|c|\n|-|-|-|\n| {markdown_text(text)} | {markdown_code(text)} | end |")

    assert re.search(r"<td>[^<]*</td>\n<td><code>[^<]*</code></td>\n<td>end</td>", rendered)


@given(TRICKY)
def test_defanged_text_holds_nothing_that_any_renderer_acts_on(text):
    assert not re.search(r"[@#<>`*\n\r\x1b\u202e]|://|\]\(|\bwww\.|\bGH-\d|\w\.zip", defang(text))


@given(TRICKY)
def test_terminal_text_holds_no_escape_and_no_workflow_command(text):
    assert not re.search(r"[\x1b\r\x00\u202e]|##\[|^\s*::", for_terminal(text), re.MULTILINE)


@given(TRICKY)
def test_value_cannot_forge_a_second_output(text):
    assert len(format_outputs({"a": text, "b": None}).splitlines()) == 2


@given(TRICKY)
def test_chat_escapes_lose_nothing(text):
    assert html.unescape(escape_for_slack(text)) == text and "<" not in escape_for_slack(text)
    assert re.sub(r"\\(.)", r"\1", escape_for_discord(f"x{text}")) == f"x{text}"
    assert not re.search(r"[<`*\[@]", re.sub(r"\\.", "", escape_for_discord(f"x{text}")))


@given(TRICKY.map(lambda text: text * 5), st.integers(8, 60))
def test_long_message_is_split_within_the_limit_and_whole(text, limit):
    parts = list(split_message(text, limit, escape_for_slack))

    assert all(len(part.encode("utf-16-le")) <= limit * 2 for part in parts)
    assert "".join("".join(map(html.unescape, parts)).split()) == "".join(text.split())


@given(st.text("ab$`;'\"(|", min_size=1))
def test_manual_command_is_safe_to_paste(source):
    skill = Skill("x", "x", "", Origin(source, "1" * 40), "a b/x/SKILL.md", "./a b/x")

    assert shlex.split(add_command(skill, ROOT)) == ["bin/add-skill", source, "./a b/x", "--ref", "1" * 40]
