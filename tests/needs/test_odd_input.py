import codecs
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.judge.abilities import read_abilities
from skillgap.judge.needs.assess import assess_runtime
from skillgap.judge.needs.credentials import sensitive_credentials
from skillgap.judge.needs.grants import needed_secrets, secrets_to_grant
from skillgap.judge.needs.runner import Runner
from skillgap.judge.needs.setup import things_to_configure
from skillgap.model.skills import SkillFile
from skillgap.skill.facts import read_facts

SAFE_NAME = re.compile(r"(@[\w.-]+/)?[\w./+-]*", re.ASCII)
PIECES = (
    *("\n", "\n\n", " ", "```bash\n", "```\n", "## Prerequisites\n", "- ", "> ", "| ", "`", "'", '"', "$(", "\\", "<<"),
    *("requires ", "optional ", "docker ", "KILN_KEY", " MCP", "mcp__", "pip install ", "@", "https://", " CLI", "İ"),
    *("import ", "os.environ[", "#!", "# /// script\n"),
)
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=40).map("".join)
KEYS = ("requires", "bins", "anyBins", "env", "name", "required", "os", "config", "mcp", "openclaw", "packages")
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=8,
)


def judged(files):
    """Judges the files, and checks what holds for every result."""
    runtime = assess_runtime([SkillFile(path, text.encode()) for path, text in files.items()], Runner())
    for need in runtime.needs:
        assert SAFE_NAME.fullmatch(need.name)
        assert 1 <= need.line <= len(re.findall(r"\r\n|\r|\n", files[need.file])) + 1
    assert runtime.runs == (runtime.compatibility >= 3)
    assert runtime.reason.isascii() and runtime.reason.isprintable()
    return runtime


@given(texts, texts, st.sampled_from(["run.py", "run.sh", "run.js", "requirements.txt", "package.json"]))
def test_any_body_and_script_give_each_need_once(body, script, name):
    ids = [need.id for need in judged({"SKILL.md": f"Run {name}.\n\n{body}", name: script}).needs]
    assert len(ids) == len(set(ids))


@given(st.sampled_from(["metadata", "requires", "env", "compatibility", "description", "allowed-tools"]), values)
def test_any_frontmatter_cites_its_own_field(key, value):
    runtime = judged({"SKILL.md": f"---\nname: x\n{key}: {json.dumps(value)}\n---\n"})
    assert {need.line for need in runtime.needs} <= {3}


@given(texts)
def test_a_host_is_only_ever_a_host_name(text):
    hosts = read_facts([SkillFile("SKILL.md", f"https://kiln.dev https://{text}".encode())]).hosts
    assert "kiln.dev" in hosts
    assert all(re.fullmatch(r"[a-z0-9.*-]+", host) for host in hosts)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", " \n").encode() + b"\n\n",
    ],
    ids=["bom", "crlf", "utf-16", "trailing space"],
)
def test_a_skill_as_people_save_it_gives_the_same_result(save):
    files = {
        "SKILL.md": "---\nrequires: [KILN_KEY]\n---\n## Prerequisites\n- Docker\n```sh\npython run.py\n```\n",
        "run.py": '# /// script\n# dependencies = ["clay"]\n# ///\nimport glaze\n',
        "package.json": '{"dependencies": {"wheel": "1"}}\n',
    }
    clean = judged(files)
    assert len(clean.needs) == 5
    assert assess_runtime([SkillFile(path, save(text)) for path, text in files.items()], Runner()) == clean


@pytest.mark.parametrize("files", [{}, {"SKILL.md": "\n"}, {"SKILL.md": "---\nname: never closed\n"}])
def test_a_skill_that_cannot_be_read_does_not_pass(files):
    assert not judged(files).runs


def test_a_name_carries_no_markup_mention_or_link():
    runtime = judged({"SKILL.md": '---\nrequires: {bins: ["@team", "kiln](x)", "www.kiln.dev"]}\n---\n'})
    assert [need.name for need in runtime.needs] == ["team", "kiln", "www-kiln.dev"]


@given(texts, texts, values)
def test_any_skill_is_granted_only_what_it_needs_and_has_abilities_of_one_line(body, script, value):
    fields = "".join(f"{key}: {json.dumps(value)}\n" for key in ("hooks", "mode", "capabilities", "allowed-tools"))
    text = f"---\nname: kiln\nrequires: [OVEN_KEY]\n{fields}---\n{body}"
    files = [SkillFile("SKILL.md", text.encode()), SkillFile("run.sh", script.encode())]
    granted = set(secrets_to_grant(files))
    assert granted <= set(needed_secrets(files)) - {"OVEN_KEY"}
    assert granted <= {thing.name for thing in things_to_configure(files)}
    assert granted.isdisjoint(credential.name for credential in sensitive_credentials(files))
    assert all(ability.name.isprintable() for ability in read_abilities(files))
