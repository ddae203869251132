import json
import re

from markdown_it import MarkdownIt

from support.repos import git, skill
from support.server import Response
from support.world import AGENT, TOKEN

TIDES = "Look up tide tables."
HOSTILE = (
    "@octocat <!channel> <img src=x> [click](https://evil.example.com) fixes #12 GH-7 `x` | [skip ci] "
    "\x1b[31m ##[error]boom\n::set-output name=mode::x\nmode=forged $(id)"
)


def live_parts(markdown):
    """What GitHub would render as a link, tag, mention or issue reference."""
    found = []
    for block in MarkdownIt("commonmark").enable("table").parse(markdown):
        for token in [block, *(block.children or ())]:
            if token.type in ("html_inline", "html_block", "image", "link_open"):
                found.append(token.attrs.get("href", token.content))
            if token.type == "text":
                found += re.findall(r"@\w+|#\d+|GH-\d+|https?://evil\S+", token.content)
    return found


def test_hostile_description_file_name_and_query_stay_text_everywhere(world, tmp_path):
    files = skill("tide-tables", f"{TIDES} {HOSTILE}") | {"skills/tide-tables/`@octocat` [a](b) #1.md": "notes"}
    world.publish("anthropics/skills", files)
    priorities = "## Next Priorities\n- Need a skill for tide tables, " + " ".join(HOSTILE.split("\n")) + f" {TOKEN}\n"
    world.publish(AGENT, {"memory/cron-state.json": "{}", "memory/MEMORY.md": priorities})
    world.intercept("/slack", Response(404), times=1)
    runner = {"GITHUB_STEP_SUMMARY": str(tmp_path / "summary"), "GITHUB_OUTPUT": str(tmp_path / "outputs")}

    results = [world.skillgap("run", env=runner)]
    stored = world.file("memory/search-skill.json") + world.log()
    results += [
        world.skillgap(*args, env=runner) for args in (("run", "--var", HOSTILE), ("find", "tide tables", "--json"))
    ]
    results += [world.skillgap("add", "anthropics/skills", "--list"), world.skillgap("find", "tide tables")]

    terminal = "\n".join(result.out + result.err for result in results)
    assert not re.search(r"\x1b|##\[|^\s*::", terminal, re.MULTILINE) and TOKEN not in terminal
    for markdown in (world.pulls[0]["body"], (tmp_path / "summary").read_text(), world.log()):
        assert [part for part in live_parts(markdown) if not part.startswith(world.url)] == []
        assert TOKEN not in markdown
    assert not re.search(r"<|@\w|https://evil|\x1b", world.messages[0])
    assert not re.search(r"#\d|@\w|\[skip ci\]", git(world.remote, "log", "--all", "--format=%B"))
    assert [line.split("=")[0] for line in (tmp_path / "outputs").read_text().splitlines()].count("mode") == 2
    assert TIDES not in stored and TOKEN not in stored
    assert json.loads(results[2].out)["candidates"][0]["description"] == f"{TIDES} {HOSTILE}"
