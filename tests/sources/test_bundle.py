from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.sources.bundle import read_bundle, read_every_file
from skillgap.sources.mentions import mentions_in
from support.repos import commit, skill, skill_text
from support.trees import open_source

MAIN = "skills/feeds/SKILL.md"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0f' * 32}\nsize 900\n"
every_form = pytest.mark.parametrize("form", ["folder", "git", "remote"])


def bundle_of(root, files, body="Do the job.", form="folder"):
    return read_bundle(open_source(root, skill("feeds", "Read feeds.", body) | files, form).tree, MAIN)


def left_out(bundle):
    return {omission.path: omission.essential for omission in bundle.left_out}


def test_files_that_steer_git_are_left_out_of_an_install_but_seen_by_a_check(tmp_path):
    steering = [".gitattributes", "a/b/.GitIgnore", ".gitmodules", "a/.lfsconfig", "GITATT~1", "a/.gitattributes. "]
    harmless = [".gitkeep", ".github/x.yml", "a/python.gitignore"]
    files = {f"skills/feeds/{name}": "* -diff\n" for name in steering + harmless}

    tree = open_source(tmp_path, skill("feeds", "Read feeds.", "Run git with .gitattributes.") | files, "folder").tree

    bundle = read_bundle(tree, MAIN)
    assert left_out(bundle) == dict.fromkeys(steering, False)
    assert {file.path for file in bundle.files} == {"SKILL.md", *harmless}
    assert {file.path for file in read_every_file(tree, MAIN)} == {"SKILL.md", *harmless, *steering}


@every_form
def test_linked_files_and_folders_are_copied(tmp_path, form):
    files = {
        "core/data/list.csv": "a,b",
        "core/data/.gitattributes": "* binary",
        "core/data/deeper": Path("../more"),
        "core/more/note.md": "Note.",
        "shortcut": Path("core"),
        "skills/feeds/data": Path("../../core/data/"),
        "skills/feeds/note.md": Path("../../shortcut/more/note.md"),
    }

    bundle = bundle_of(tmp_path, files, form=form)

    copied = {file.path: file.data for file in bundle.files if file.path != "SKILL.md"}
    assert copied == {"data/list.csv": b"a,b", "data/deeper/note.md": b"Note.", "note.md": b"Note."}
    assert left_out(bundle) == {"data/.gitattributes": False}


@every_form
def test_links_that_lead_nowhere_out_or_in_a_circle_are_left_out(tmp_path, form):
    (tmp_path / "private.txt").write_text("Not for skills.")
    targets = {
        "dangling": "gone",
        "absolute": tmp_path / "private.txt",
        "escape": "../../../private.txt",
        "config": "../../.git/config",
        "ping": "pong",
        "pong": "ping",
        "here": ".",
        "root": "../..",
    }
    files = {f"skills/feeds/{name}": Path(target) for name, target in targets.items()}
    files |= {"skills/feeds/there": Path("../../lib"), "lib/back": Path("../skills/feeds")}

    bundle = bundle_of(tmp_path / "source", files, "Run `dangling/fetch.py`.", form)

    assert [file.path for file in bundle.files] == ["SKILL.md"]
    assert left_out(bundle) == dict.fromkeys([*targets, "there/back"], False) | {"dangling": True}


def test_links_that_multiply_a_folder_meet_the_limit_on_files(tmp_path):
    files = {f"level{n}/{name}": Path(f"../level{n + 1}") for n in range(7) for name in "abcdefghij"}

    with pytest.raises(InputError, match="limit of 2,000 files"):
        bundle_of(tmp_path, files | {"level7/x": "x", "skills/feeds/all": Path("../../level0")})


def test_pointers_and_submodules_are_named_and_essential_if_they_are_used(tmp_path):
    for name in ("vendor", "spare"):
        commit(tmp_path / "skills/feeds" / name, {"tool.py": "pass"})
    names = ("assets/form.pdf", "assets/logo.png", "model.bin", "examples/shot.png")
    files = {f"skills/feeds/{name}": POINTER for name in names}
    files["skills/feeds/run.py"] = "load(HERE / 'model.bin')"

    bundle = bundle_of(
        tmp_path, files, "Fill in assets/form.pdf with vendor/tool.py.\nIt gives examples/shot.png.", "git"
    )

    assert {omission.path for omission in bundle.lacks} == {"assets/form.pdf", "model.bin", "vendor"}
    assert left_out(bundle).keys() == {*names, "vendor", "spare"}
    assert [file.path for file in bundle.files] == ["SKILL.md", "run.py"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Read [the list](../../common/list.md#top).", {"common/list.md": True}),
        ("The list is in `../../common/list.md`.", {"common/list.md": True}),
        ("```sh\npython ${CLAUDE_PLUGIN_ROOT}/tools/get.py\n```", {"tools/get.py": True}),
        ("Run {baseDir}/../../tools/get.py now.", {"tools/get.py": True}),
        ("Call tools/get.py with the address.", {"tools/get.py": True}),
        ("Load every file of ../../common/ too.", {"common": True}),
        ("You must see ../other/SKILL.md for the sign-in.", {"skills/other/SKILL.md": True}),
        ("| [other](../other/SKILL.md) | Writes feeds |", {"skills/other/SKILL.md": False}),
        ("First, read ../other/SKILL.md.", {"skills/other/SKILL.md": True}),
        ("This is the first step of [the flow](../other/SKILL.md).", {"skills/other/SKILL.md": False}),
        ("```js\nimport { db } from '../other'\n```", {"skills/other": False}),
        ("- **[Ports](../../common/list.md)** - every port", {"common/list.md": False}),
        ("## Required reading\n- [Ports](../../common/list.md)", {"common/list.md": True}),
        ("See also [the list](../../common/list.md).", {"common/list.md": False}),
        ("## Further reading\n- ../../common/list.md", {"common/list.md": False}),
        ("Write ../out/report.md, then https://example.com/common/list.md and $OUT/common/list.md.", {}),
        ("Read package.json, .github/ci.yml and memory/MEMORY.md.", {}),
        ("Read skills/feeds/own.md, ./own.md and ../feeds/own.md, then cd ../..", {}),
    ],
)
def test_files_outside_the_folder_are_named(tmp_path, body, expected):
    names = ("common/list.md", "tools/get.py", "package.json", ".github/ci.yml", "memory/MEMORY.md")
    files = dict.fromkeys((*names, "skills/feeds/own.md"), "x") | {"skills/other/SKILL.md": skill_text("other", "x")}

    assert left_out(bundle_of(tmp_path, files, body)) == expected


@pytest.mark.parametrize("names", [("Notes", "notes"), ("Data", "data/x"), ("a\\b",), ("é" * 120,)])
def test_names_that_some_system_cannot_write_are_refused(tmp_path, names):
    with pytest.raises(InputError, match=r"letter case|unsafe name"):
        bundle_of(tmp_path, {f"skills/feeds/{name}": "x" for name in names})


@given(st.lists(st.sampled_from([*"./$%{}<>#`a \n", "../", "%2F", "${SKILL_DIR}/"])).map("".join))
def test_a_mention_is_never_an_absolute_path(text):
    assert not any(mention.path.startswith("/") for mention in mentions_in(text))


def test_the_pull_request_gives_the_strictest_licence_that_a_skill_states(world):
    files = skill("rss-reader", "Read and parse RSS feeds.", more="license: Proprietary\n")
    world.publish("anthropics/skills", files | {"skills/rss-reader/LICENSE": "MIT License"})

    assert "Licence: warning, proprietary" in world.run("--dry-run", "--var", "rss")["pr_text"].replace("*", "")


def test_a_run_passes_over_a_skill_that_cannot_work_without_what_is_left_out(world):
    files = skill("rss-reader", "Read and parse RSS feeds.", "First read ../../common/feeds.md, then fetch each feed.")
    world.publish("anthropics/skills", files | {"common/feeds.md": "The feeds."})

    report = world.run("--var", "rss")

    assert report["mode"] != "OK_INSTALLED" and not world.pulls and "common/feeds.md" in str(report)


def test_a_path_inside_an_address_is_no_file_of_the_source(tmp_path):
    body = "Run what https://example.com/view?file=scripts/build.sh shows."

    assert left_out(bundle_of(tmp_path, {"scripts/build.sh": "make\n"}, body)) == {}


def test_a_comment_in_the_frontmatter_is_no_heading_of_the_text(tmp_path):
    files = skill("feeds", "Read feeds.", "Use the tides skill on the plan.", more="# optional settings\n")
    tree = open_source(tmp_path, files | skill("tides", "Look up tides."), "folder").tree

    assert left_out(read_bundle(tree, MAIN)) == {"skills/tides": True}
