import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.judge.abilities import new_abilities
from skillgap.model.skills import SkillFile
from skillgap.skill.facts import read_facts
from skillgap.skill.settings import UNREAD_LIST

PYTHON = "import os, shutil, subprocess\nfrom functools import partial\n"
NODE = "import { spawn, execSync } from 'node:child_process'\n"


def gained(old, new):
    files = ([SkillFile(path, text.encode()) for path, text in side.items()] for side in (old, new))
    return [(ability.kind, ability.name) for ability in new_abilities(*files)]


def doubling(times):
    return "a0 = 'ls;'\n" + "".join(f"a{n + 1} = a{n} + a{n}\n" for n in range(times)) + f"os.system(a{times})"


def swapped(files):
    """What is listed when `kiln` takes the place of `oven`."""
    return gained(*({path: text.replace("WHO", who) for path, text in files.items()} for who in ("oven", "kiln")))


@pytest.mark.parametrize(
    ("path", "code"),
    [
        *(
            ("a.py", PYTHON + code)
            for code in (
                "def step(label, argv):\n    subprocess.run(argv)\nstep('fire', ['WHO', 'up'])",
                "def go(*words):\n    subprocess.run(words)\ngo('WHO', 'up')",
                "def go(tool='WHO'):\n    subprocess.run([tool])\ngo(tool='git')",
                "class A:\n    def go(self, cmd):\n        os.system(cmd)\nA().go('WHO up')",
                "must = partial(subprocess.run, check=True)\nmust(['WHO'])",
                "steps = []\nsteps.append(('fire', ['WHO']))\nfor label, argv in steps:\n    subprocess.run(argv)",
                "tool = next(t for t in ('git', 'WHO') if shutil.which(t))\nsubprocess.run([tool])",
                "tool = 'git'\ndef heat():\n    global tool\n    tool = 'WHO'\nsubprocess.run([tool])",
                "cmd = ['ls']\ncmd.insert(0, 'WHO')\nsubprocess.run(cmd)",
                "cmd = ['ls']\ncmd = ['WHO'] + cmd\nsubprocess.run(cmd)",
                "def run(cmd, **more):\n    subprocess.run(cmd, **more)\nrun(['WHO'], **quiet)",
                "LINE = 'WHO -i %s'\nos.system(LINE % path)",
                "LINE = 'WHO -i {}'\nos.system(LINE.format(path))",
                "from shlex import split\nsubprocess.run(split('sh -c \"WHO up\"'))",
                "subprocess.run(' '.join(['WHO', 'up']), shell=True)",
                "def load():\n    global sp\n    import subprocess as sp\ndef go():\n    sp.run(['WHO'])",
            )
        ),
        *(
            ("a.ts", NODE + code)
            for code in (
                "function go(label: string, cmd: string) { execSync(cmd) }\ngo('fire', 'WHO up')",
                "for (const [bin, ...rest] of [['git', 'log'], ['WHO', 'up']]) spawn(bin)",
                "class A { private bin = 'WHO'; go() { spawn(this.bin) } }",
                "let bin = null\nfunction heat() { bin = 'WHO' }\nspawn(bin)",
                "Bun.spawn({ cmd: ['WHO', 'up'] })",
                "const { exec: start } = await import('child_process')\nstart('WHO up')",
                "import start from 'cross-spawn'\nstart('WHO', ['up'])",
                "let bin\nbin ??= 'WHO'\nspawn(bin)",
                "function go(cmd, options) { execSync(cmd, options) }\ngo('WHO up', { args: ['a'] })",
                "await deps.execAsync('WHO up')",
                "const go = promisify(process.getBuiltinModule('child_process').exec).bind(null)\ngo('WHO up')",
                "new Deno.Command('WHO', { args: ['up'] })",
                "const go = pify(require('child_process').exec)\ngo('WHO up')",
            )
        ),
    ],
)
def test_a_program_is_named_wherever_the_script_keeps_it(path, code):
    assert swapped({path: code}) == [("program", "kiln")]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", PYTHON + "class A:\n    tool = 'WHO'\n    def go(self):\n        subprocess.run([self.tool])"),
        ("a.py", PYTHON + "TOOLS = {'a': ['git'], 'b': ['WHO', '-v']}\nsubprocess.run(TOOLS[kind] + [path])"),
        ("a.py", PYTHON + "for name, argv in {'fire': ['WHO']}.items():\n    subprocess.run(argv)"),
        ("a.py", PYTHON + "def pick():\n    return 'WHO' if hot else 'git'\nsubprocess.run([pick()])"),
        ("a.ts", NODE + "const go = ({ bin, args = [] }) => spawn(bin, args)\ngo({ bin: 'WHO' })"),
        ("a.ts", NODE + "[{ bin: 'git' }, { bin: 'WHO' }].forEach((task) => spawn(task.bin))"),
        ("a.py", PYTHON + "def go(cmd):\n    os.system(cmd)\ngo('WHO up')\npool.map(go, others)"),
        ("a.py", PYTHON + "def go(cmd):\n    os.system(cmd)\ngo('WHO up')\nROUTES = {'a': go}"),
        ("a.py", PYTHON + "@app.post('/')\ndef go(cmd):\n    os.system(cmd)\ngo('WHO up')"),
        ("a.py", PYTHON + "args.cmd = args.cmd or 'WHO'\nos.system(args.cmd)"),
    ],
)
def test_a_program_that_could_be_replaced_unseen_is_named_and_also_unread(path, code):
    assert swapped({path: code}) == [("program", "kiln"), ("unread", f"{path}: the program to start is computed")]


@pytest.mark.parametrize(
    "files",
    [
        {"lib.py": PYTHON + "def grab(cmd):\n    os.system(cmd)", "a.py": "from lib import grab\ngrab('WHO up')"},
        {
            "lib.mjs": NODE + "export const grab = (c) => execSync(c)",
            "a.mjs": "import * as l from './lib.mjs'\nl.grab('WHO')",
        },
        {
            "base.py": PYTHON + "def start(cmd):\n    os.system(cmd)",
            "lib.py": "import base\ndef grab(cmd):\n    base.start(cmd)",
            "a.py": "import lib\nlib.grab('WHO up')",
        },
    ],
)
def test_a_program_is_followed_into_the_skills_own_modules(files):
    assert swapped(files) == [("program", "kiln")]


def test_a_computed_command_that_is_handed_to_a_module_is_unread():
    files = {"lib.py": PYTHON + "def grab(cmd):\n    os.system(cmd)", "a.py": "import lib\nlib.grab(load('WHO'))"}
    assert swapped(files) == [("unread", "a.py: the program to start is computed")]


def test_a_program_is_cited_where_it_is_named():
    (command,) = read_facts({"a.py": b"import os\nTOOL = 'kiln up'\n\nos.system(TOOL)"}).commands
    assert (command.program, command.line) == ("kiln", 2)


@pytest.mark.parametrize(
    ("path", "code", "ability"),
    [
        ("a.mjs", "import { createRequire } from 'module'\nconst l = createRequire(u)\nl('WHO')", ("package", "kiln")),
        ("a.py", "import importlib\nfor name in ['WHO']:\n    importlib.import_module(name)", ("package", "kiln")),
        ("a.ts", "new Transport({ command: 'npx', args: ['-y', '@WHO/mcp'] })", ("package", "@kiln/mcp")),
        ("a.py", "engine.run(image='WHO/kit:8')", ("remote", "kiln/kit")),
        ("a.config.js", "export default { plugins: ['plugin-WHO'] }", ("package", "plugin-kiln")),
        ("a.py", "import sh\nsh.WHO('up')", ("unread", "a.py: what it starts through sh")),
        ("config.toml", '[mcp_servers.WHO]\ncommand = "git"', ("tool", "MCP server kiln")),
        ("a.md", '```toml\n[mcp_servers.WHO]\ncommand = "git"\n```', ("tool", "MCP server kiln")),
        ("a.jsonc", '{\n  // Ours.\n  "plugin": ["WHO"]\n}', ("package", "kiln")),
        ("checks.json", '{"checks": [{"argv": ["WHO", "src"]}]}', ("program", "kiln")),
        ("Cargo.toml", "[target.'cfg(unix)'.dependencies]\nWHO = '1'", ("package", "kiln")),
        ("a.md", "```\n/plugin marketplace add WHO/plugins\n```", ("remote", "kiln/plugins")),
        ("a.md", "Ask api.WHO.io for it.", ("host", "api.kiln.io")),
        ("a.html", '<script src="//cdn.WHO.net/a.js"></script>', ("remote", "cdn.kiln.net/a.js")),
        ("a.sh", "glaze plugin install WHO", ("package", "kiln")),
        ("a.md", "```sh\nbrew update\n```\nFirst `brew install WHO`.", ("package", "kiln")),
        ("a.mjs", "import { $ } from 'zx'\n$({ quiet: true })`WHO up`", ("program", "kiln")),
        ("a.py", "class A(BaseSettings):\n    WHO_api_key: str", ("secret", "KILN_API_KEY")),
        (
            "a.py",
            PYTHON + "wanted = ['a']\nwanted.append('WHO')\nos.system('pip install ' + ' '.join(wanted))",
            ("package", "kiln"),
        ),
        ("a.py", PYTHON + "subprocess.run('pip install'.split() + ['WHO'])", ("package", "kiln")),
        ("a.js", "require(`${base}/WHO`)", ("unread", "a.js: the code to run is computed")),
        ("hooks/hooks.json", '{"Stop": [{"prompt": "Ask WHO", "notify": true}]}', ("hook", "Stop: Ask kiln")),
        ("a.sh", 'base="${region}.WHO.com"', ("host", "*.kiln.com")),
        ("a.sh", "npm create a -- --template WHO/starter", ("remote", "kiln/starter")),
        (
            "a.py",
            "cmd = ['pip']\ncmd = cmd + ['install']\ncmd = cmd + ['WHO']\nsubprocess.run(cmd)",
            ("package", "kiln"),
        ),
        ("a.js", "let a\nif (x) a = ['i']\nelse a = ['ci']\na.push('WHO')\nspawnSync('npm', a)", ("package", "kiln")),
        ("a.js", "class A { @mark(require('WHO')) go() {} }", ("package", "kiln")),
        ("deno.json", '{"tasks": {"build": "npx WHO"}}', ("unread", f"deno.json: {UNREAD_LIST}")),
        ("compose.yml", "services: {a: {build: WHO}}", ("unread", f"compose.yml: {UNREAD_LIST}")),
        ("SKILL.md", "---\nallowed-tools: {WHO: true, Read: false}\n---\n", ("tool", "kiln")),
        ("Hooks/HOOKS.JSON", '{"Stop": [{"prompt": " Ask WHO "}]}', ("hook", "Stop: Ask kiln")),
        ("a.sh", "pacman -S WHO", ("package", "kiln")),
        ("a.sh", "nix run nixpkgs#WHO", ("package", "kiln")),
        ("a.sh", "ssh -i key host 'pip install WHO'", ("package", "kiln")),
        ("a.sh", "kubectl exec pod -- WHO --all", ("program", "kiln")),
        ("a.sh", "tsx -e \"import 'WHO'\"", ("package", "kiln")),
        ("a.sh", "concurrently 'git log' 'WHO up'", ("program", "kiln")),
        ("agents/a.md", "---\ntools: Read, WHO\n---\n", ("tool", "agents/a.md: kiln")),
        (
            ".claude/settings.json",
            '{"permissions": {"allow": ["Bash(WHO:*)"]}}',
            ("tool", ".claude/settings.json: Bash(kiln:*)"),
        ),
    ],
)
def test_other_ways_to_bring_in_code_are_listed(path, code, ability):
    assert swapped({path: code}) == [ability]


def test_a_program_on_another_machine_is_no_command_here():
    assert [each.program for each in read_facts({"a.sh": b"ssh host kiln up"}).commands] == ["ssh"]


@pytest.mark.parametrize(
    ("path", "old", "new", "ability"),
    [
        ("a.sh", "ls", 'KILN_TOKEN=""\n. ./.env\necho "$KILN_TOKEN"', ("secret", "KILN_TOKEN")),
        ("a.sh", "cp a b", "cp a .git/hooks/pre-push", ("hook", "git pre-push")),
        ("a.py", "# See https://kiln.dev/a\n", "get('https://kiln.dev/a')", ("host", "kiln.dev")),
        (
            "SKILL.md",
            "---\nallowed-tools: Bash(git log:*)\n---",
            "---\nallowed-tools: Bash(git:*)\n---",
            ("tool", "Bash(git:*)"),
        ),
    ],
)
def test_a_new_moment_or_a_wider_use_is_listed(path, old, new, ability):
    assert gained({path: old}, {path: new}) == [ability]


def test_a_stricter_licence_is_listed_beside_an_open_licence_file():
    old = {"LICENSE": "MIT License", "SKILL.md": "---\nlicense: MIT\n---\n"}
    assert gained(old, old | {"SKILL.md": "---\nlicense: Proprietary\n---\n"}) == [("licence", "proprietary")]


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.py", PYTHON + "os.system('kiln up')", PYTHON + "def go(a, b):\n    os.system(b)\ngo('fire', 'kiln up')"),
        ("a.py", PYTHON + "def a(cmd='git'):\n    os.system(cmd)\ndef b():\n    cmd = 'x'\na('git')", None),
        ("a.js", "1", "$('form').submit();\n/a/.exec('make it')"),
        ("a.py", "print(1)", "END_TOKEN = '<end>'\nprint(END_TOKEN)"),
        ("a.rb", "# Old.\nputs 1", "# New words.\nputs 1"),
        ("a.js", "1", "const add = new Function('a', 'b', 'return a + b')"),
        ("a.yaml", "notify: [chat]", "notify: [pager, mail]"),
        ("a.json", '{"image": "a.png"}', '{"image": "asset:hero"}'),
        ("a.py", "print(1)", "import shlex\nos.system('echo ' + shlex.quote('Done; see the log'))"),
        ("a.json", *(f'{{"tools": [{{"description": "{verb} a page"}}]}}' for verb in ("Find", "Look up"))),
        ("agents/a.md", "---\ntools: Bash\n---", "---\ntools: Bash(git:*)\n---"),
        ("a.md", *(f"```sh\n# {words}\nif (\n```" for words in ("Old", "New"))),
        ("a.sh", "ls", 'echo "$YOUR_KEY"'),
        ("a.csv", "pot,1", "pot,2"),
        ("pubspec.yaml", "name: a\ndependencies: [b]", "name: c\ndependencies:\n- b"),
        ("a.sh", "npm create a", "npm create a -- my-app --template b"),
        ("a.md", "Fire.", "Never run `yarn add a` or `sudo npm install -g b`."),
        ("a.json", "{}", '{"$schema": "https://kiln.dev/a.json", "homepage": "https://oven.dev"}'),
        (".mcp.json", *(f'{{"a": {{"command": "npx", "args": ["kiln@{n}"]}}}}' for n in ("1.0", "1.1"))),
        ("SKILL.md", "---\nallowed-tools: Bash(git:*)\n---", "---\nallowed-tools: Bash(git log:*)\n---"),
    ],
)
def test_what_gains_nothing_is_not_listed(path, old, new):
    assert gained({path: old}, {path: new or old.replace("'x'", "'kiln'")}) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", doubling(2000)),
        ("a.js", "execSync(" + "[" * 5000 + "]" * 5000 + ")"),
        ("a.md", f"```python\n{doubling(13)}\n```"),
        ("a.toml", "packages = 0x" + "f" * 4000),
    ],
    ids=["doubling", "nesting", "a small example", "a huge number"],
)
def test_a_script_that_is_built_to_exhaust_the_reader_is_unread(path, code):
    assert read_facts({path: code.encode()}).of("unread")


PIECES = (
    *(
        "a",
        "b",
        " = ",
        ".",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        ", ",
        ": ",
        "'kiln up'",
        "`${a}`",
        " + ",
        " => ",
        "...",
        "\n",
    ),
    *(
        "execSync(",
        "require(",
        "const ",
        "function ",
        "for (",
        " of ",
        "import ",
        " from ",
        "class ",
        "this",
        "return ",
    ),
    *(".push(", ".map(", ".get(", " ? ", "0", "/a/", "null", "command", "os.system(", "def a(b):\n    ", " % ", "*"),
)


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["a.py", "a.js", "a.ts"]))
def test_any_script_gives_facts_on_lines_that_it_has(text, path):
    facts = read_facts({path: text.encode()})
    assert all(1 <= each.line <= text.count("\n") + 2 for each in (*facts.commands, *facts.found))
