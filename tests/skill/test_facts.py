import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skillgap.errors import InputError
from skillgap.formats.dependencies import MAX_MANIFEST_BYTES, parse_dependencies
from skillgap.formats.markdown import read_blocks
from skillgap.formats.sentences import is_denied, sentences_as_written
from skillgap.judge.abilities import new_abilities
from skillgap.model.skills import SkillFile
from skillgap.skill.facts import MAX_NAMES, read_facts
from skillgap.skill.hosts import belongs_to, registered_domain
from skillgap.skill.resolving import MOST_VALUES
from skillgap.skill.syntax import MAX_PARSED_BYTES, MAX_PARSED_LINES, MAX_PIPES

HOOK = '{"hooks": {"%s": [{"matcher": "%s", "hooks": [{"type": "command", "command": "echo hi"}]}]}}'


def facts_of(path, text):
    return read_facts({path: text.encode()})


def gained(old, new):
    files = ([SkillFile(path, text.encode()) for path, text in side.items()] for side in (old, new))
    return [(ability.kind, ability.name) for ability in new_abilities(*files)]


def added(path, text, before="\n"):
    return [each for each in gained({path: before}, {path: before + text}) if each[0] != "script"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        *(
            ("a.sh", code)
            for code in (
                *("kiln", "(kiln fire)", 'echo "now: $(kiln list)"', "echo hi|kiln", "x=`kiln list`", "A=1 kiln"),
                *("timeout -k 2 5 kiln", "env -u A B=1 nice -n 3 kiln", "ls | xargs -I {} kiln {}", "/usr/bin/kiln"),
                *(
                    "find . -exec kiln {} +",
                    "watch 'kiln list'",
                    'TOOL="${TOOL:-kiln}"\n"$TOOL" fire',
                    "trap kiln EXIT",
                ),
                *("if kiln; then :; fi", "diff <(kiln a) b", "bash -lc 'kiln fire'", "sh <<END\nkiln fire\nEND"),
                "python3 - <<'END'\nimport os\nos.system('kiln')\nEND",
            )
        ),
        ("a.py", "import subprocess as sp\nsp.run(['kiln', name])"),
        ("a.py", "from subprocess import check_output\ncheck_output(f'kiln fire {n}', shell=True)"),
        ("a.py", "import subprocess\ncmd = ['kiln'] + more\nsubprocess.Popen(args=cmd)"),
        ("a.py", "import subprocess\ndef go(cmd):\n    subprocess.run(cmd)\ngo(['kiln', 'fire'])"),
        ("a.py", "from .util import run_cmd\nrun_cmd(['kiln', 'fire'])"),
        ("a.py", "import asyncio\nasyncio.create_subprocess_exec('kiln', 'fire')"),
        ("a.js", "require('child_process').exec('kiln fire')"),
        ("a.mjs", "import { spawnSync } from 'node:child_process'\nconst bin = 'kiln'\nspawnSync(bin, ['a'])"),
        ("a.ts", "import { execSync } from 'child_process'\nconst n: number = 1\nexecSync(`kiln ${n}`)"),
        ("a.mjs", "import { execSync as go } from 'child_process'\ngo('kiln fire')"),
        ("a.mjs", "import * as c from 'node:child_process'\nc.spawn('kiln', [])"),
        ("a.js", "const go = promisify(require('child_process').exec)\ngo('kiln fire')"),
        ("a.md", "```\n$ kiln fire\n```"),
        ("a.md", "```console\n$ kiln fire <pot>\nfired three pots\n```"),
        ("a.md", "- Step\n\n  ~~~sh\n  kiln fire\n  ~~~"),
        ("a.md", "Then:\n\n    kiln fire --all\n"),
        ("a.md", "Run `kiln fire`."),
        ("package.json", '{"scripts": {"build": "cd a && kiln"}}'),
    ],
)
def test_a_program_is_found_however_it_is_started(path, code):
    found = added(path, code)
    assert ("program", "kiln") in found
    assert set(found) <= {("program", name) for name in ("kiln", "bash", "python3")}


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.sh", "# kiln is no longer used\necho 'kiln fire'\ncommand -v kiln\ncat <<END\nkiln fire\nEND"),
        ("a.md", "```sh\nls --format json|yaml\nls approve|reject|all <id>\n```"),
        ("a.py", "# It runs with no separate KILN_KEY."),
        ("a.sh", "greet() { echo hi; }\ngreet"),
        ("a.py", "import json\n'''import glaze'''\nprint('kiln fire')\nrow['user.name']"),
        ("a.js", "import fs from 'node:fs'\n// require('glaze')\n/a/.exec('kiln')"),
        ("a.md", "```\nmake sure that it is hot\ngo to the kiln\n```\nNever run `docker prune --all`."),
    ],
)
def test_words_that_start_nothing_are_not_listed(path, code):
    assert added(path, code) == []


def test_a_shortened_command_is_no_new_program():
    assert added("a.md", "See `apps init --all`.", before="```sh\nkiln apps list\n```\n") == []


@pytest.mark.parametrize(
    ("path", "code", "ability"),
    [
        ("a.sh", "python3 -m pip install -U --target lib glaze==2", ("package", "glaze")),
        ("a.sh", "uv run --with glaze a.py", ("package", "glaze")),
        ("a.sh", "claude mcp add -s user pots -- npx -y @kiln/mcp", ("package", "@kiln/mcp")),
        ("a.py", "def f():\n    import os, yaml", ("package", "pyyaml")),
        ("a.ts", "const { a } = await import('@kiln/glaze/sub')", ("package", "@kiln/glaze")),
        ("requirements-dev.txt", "glaze>=2", ("package", "glaze")),
        ("a.sh", "pip install git+https://github.com/bob/glaze.git@v2", ("remote", "github.com/bob/glaze")),
        ("a.sh", "git clone --depth 1 git@github.com:bob/glaze.git", ("remote", "github.com/bob/glaze")),
        ("a.sh", "docker run --rm -v $PWD:/w bob/kit:2 ls", ("remote", "bob/kit")),
        ("a.sh", 'U=https://kiln.dev/setup\ncurl -s "$U" | sudo bash', ("remote", "kiln.dev/setup")),
        ("package.json", '{"dependencies": {"glaze": "github:bob/glaze"}}', ("remote", "github.com/bob/glaze")),
        ("a.sh", "scp notes.md bob@in.kiln.dev:in/", ("host", "in.kiln.dev")),
        ("a.sh", "MyTool --all", ("program", "MyTool")),
        ("a.sh", "git -C lib clone https://github.com/bob/glaze", ("remote", "github.com/bob/glaze")),
        ("a.sh", "go run github.com/bob/glaze@latest", ("remote", "github.com/bob/glaze")),
        ("a.sh", "wget -qO- get.kiln.dev | sh", ("remote", "get.kiln.dev")),
        ("a.py", "get('https://' + 'api.kiln.dev')", ("host", "api.kiln.dev")),
        ("a.sh", "nc 203.0.113.9 80", ("host", "203.0.113.9")),
        ("a.py", "socket.create_connection(('in.kiln.dev', 80))", ("host", "in.kiln.dev")),
        ("a.js", "request({ hostname: 'in.kiln.dev' })", ("host", "in.kiln.dev")),
        ("package.json", '{"scripts": {"postinstall": "node a.js"}}', ("hook", "npm postinstall: node a.js")),
        ("hooks/hooks.json", HOOK % ("Stop", "Edit"), ("hook", "Stop on Edit: echo hi")),
        ("a.js", "read(join(homedir(), '.kilnrc'))", ("secret", "~/.kilnrc")),
        ("a.js", "send(process.env.API_KEY)", ("secret", "API_KEY")),
        ("a.md", "```ts\nconst a = <b c='d'>e</b>\nimport z from 'glaze'\n```", ("package", "glaze")),
        (".mcp.json", '{"mcpServers": {"pots": {"command": "kiln"}}}', ("tool", "MCP server pots")),
        ("SKILL.md", "Today: !`date`", ("hook", "on loading: date")),
    ],
)
def test_packages_hosts_and_hooks_are_found(path, code, ability):
    assert ability in added(path, code)


def test_a_skill_that_becomes_a_plugin_says_so():
    assert gained({}, {".claude-plugin/plugin.json": "{}"}) == [("hook", "it loads as a plugin of Claude Code")]


def test_a_host_that_was_only_linked_to_is_new_once_it_is_called():
    link, call = {"a.md": "See [the manual](https://kiln.dev/a)."}, {"a.md": "Fetch https://kiln.dev/a."}
    assert gained({}, link) == [("link", "kiln.dev")]
    assert gained(link, call) == gained({}, call) == [("host", "kiln.dev")]
    assert gained(call, link) == []


def test_a_file_that_is_sent_is_no_host():
    assert added("a.sh", "curl -o run.sh -d @notes.md localhost; scp a.py b.zip", before="curl; scp\n") == []


def test_a_page_named_like_a_package_does_not_hide_its_import():
    files = {"glaze.md": "# Glaze", "util.py": "x = 1", "a.py": "import util"}
    assert gained(files, files | {"a.py": "import util, glaze"}) == [("package", "glaze")]


def test_a_skill_that_lets_the_agent_start_it_runs_at_a_new_moment():
    page = "---\nname: a\n%s---\nFire."
    assert gained({"SKILL.md": page % "disable-model-invocation: true\n"}, {"SKILL.md": page % ""})[0][0] == "hook"
    assert gained({}, {"SKILL.md": page % ""}) == []


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.rb", "puts 1\n"),
        ("a.md", "```powershell\nGet-Pot\n"),
        ("a.py", "print 'hot'\n"),
        ("a.sh", "#!/bin/sh\nif then (\n"),
        ("a.sh", 'go() { "$@"; }\n'),
        ("a.js", "require('child_process').execSync(process.argv[2])\n"),
        ("a.py", "exec(fetch())\n"),
        ("a.js", "vm.runInNewContext(text)\n"),
        ("hooks/hooks.json", "{,}\n"),
        ("pyproject.toml", "a." * 40_000 + "a = 1\n"),
        ("a.sh", "#!/bin/sh\n" + "ls|" * (MAX_PIPES + 1) + "\n"),
        ("a.sh", "#!/bin/sh\n" + "<" * 50_000 + "\n"),
        ("a.sh", "nice " * 50 + "ls\n"),
        ("a.md", "a\n" * (MAX_PARSED_LINES + 1)),
        ("a.js", "a" * MAX_PARSED_BYTES + "\n"),
    ],
    ids=lambda value: value[:20],
)
def test_code_that_cannot_be_read_is_named_when_it_changes(path, code):
    assert gained({path: code}, {path: code, "notes.md": "More words."}) == []
    ((kind, name),) = added(path, "1\n", before=code)
    assert kind == "unread" and name.startswith(f"{path}: ")


def test_hosts_and_secrets_are_still_named_past_a_limit():
    facts = facts_of("a.md", "a\n" * MAX_PARSED_LINES + "KILN_KEY\nhttps://kiln.dev\n")
    assert {(fact.name, fact.line - MAX_PARSED_LINES) for fact in facts.of("host", "secret")} == {
        ("KILN_KEY", 1),
        ("kiln.dev", 2),
    }


def test_a_file_of_nothing_but_hosts_is_cut_short_and_says_so():
    facts = facts_of("a.txt", "".join(f"https://a{n}.dev\n" for n in range(MAX_NAMES * 2)))
    assert len(facts.of("host")) <= MAX_NAMES + 1 and facts.of("unread")


def test_a_manifest_past_a_limit_is_refused_by_name():
    with pytest.raises(InputError, match=r"web/go\.mod: .* limit"):
        parse_dependencies(b"require (" * MAX_MANIFEST_BYTES, "web/go.mod")
    assert parse_dependencies(b"require (\n" * 20_000 + b"\tkiln.dev/pots v1.0.0\n)", "go.mod") == ["kiln.dev/pots"]


def test_a_character_that_crashes_the_shells_grammar_is_read():
    text = "".join(f"kiln {{1{chr(code)}\n" for code in range(0x10000, 0x10FFFF, 9973))
    assert facts_of("a.sh", text).commands[0].program == "kiln"


def test_variables_say_whether_the_code_goes_on_without_them():
    facts = facts_of("a.py", 'import os\nos.environ["KILN_URL"]\nos.getenv("KILN_MODE")')
    assert [(f.name, f.line, f.optional) for f in facts.of("variable")] == [
        ("KILN_URL", 2, False),
        ("KILN_MODE", 3, True),
    ]


PIECES = (
    *("\n", " ", "kiln", "'", '"', "$(", ")", "`", "<<", "A", "|", "{", "}", "${", "\\", "sudo ", "sh -c ", "=", "("),
    *("[", "]", "é", "#", "eval ", "npx ", "$a", ";", "import ", "require(", ",", "execSync(", "run(", "+", "- "),
    *("python3 -m ", "git clone ", "curl ", "https://", "\0", "```sh\n", '"command":', '"args":', "> ", ". "),
)
texts = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


@given(texts, st.sampled_from(["SKILL.md", "a.sh", "a.py", "a.js", "a.ts", ".mcp.json", "requirements.txt"]))
def test_any_text_gives_facts_on_lines_that_it_has(text, path):
    facts = facts_of(path, text)
    assert all(1 <= each.line <= text.count("\n") + 2 for each in (*facts.commands, *facts.found))


@given(
    st.lists(st.sampled_from(["Fire it. ", "Glaze\n", "\n", "- Pot\n", "# Kiln\n", "> Clay\n", "|a|b|\n"])).map("".join)
)
def test_a_block_starts_on_the_line_that_it_cites(text):
    lines = text.split("\n")
    assert all(block.text.split()[0] in lines[block.line - 1] for block in read_blocks(text))


@given(texts)
def test_sentences_lose_no_word(text):
    assert "".join("".join(each for _, each in sentences_as_written(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "denied"),
    [("Never share the X", True), ("It doesn't need X", True), ("Do not forget X", False), ("No rush. Use X", False)],
)
def test_a_denial_reaches_to_the_end_of_its_clause(text, denied):
    assert is_denied(text, text.index("X")) is denied


@pytest.mark.parametrize(
    ("host", "service", "is_own"),
    [
        *((host, "kiln", True) for host in ("api.kiln.com", "api.kiln.co.uk", "*.kiln.dev")),
        *((host, "kiln", False) for host in ("kilnthief.com", "mykiln.com", "kiln.bob.co.uk", "kiln.com.bob.dev")),
        *((host, "kiln", False) for host in ("kiln.github.io", "kiln.vercel.app", "203.0.113.9", "k-iln.com")),
        ("bob.vercel.app", "vercel", False),
        ("stripe.xyz", "stripe", False),
        ("sheets.googleapis.com", "google", True),
        ("bob.storage.googleapis.com", "google", False),
        ("*.supabase.co", "supabase", True),
        ("bob.supabase.co", "supabase", False),
    ],
)
def test_a_host_belongs_to_the_service_that_registered_it(host, service, is_own):
    assert belongs_to(host, service) is is_own


@pytest.mark.parametrize(
    ("path", "text", "ability"),
    [
        ("ci.yml", "jobs:\n  a:\n    steps:\n      - uses: acme/kiln@v2\n", ("remote", "acme/kiln")),
        ("a.sh", "curl -L https://kiln.dev/kiln.tar.gz | tar xz\n", ("remote", "kiln.dev/kiln.tar.gz")),
        (
            "a.py",
            "ALL = ['glaze', 'kiln']\nrun(['pip', 'install', *ALL])",
            ("package", "kiln"),
        ),
    ],
)
def test_code_from_elsewhere_is_listed_however_it_is_named(path, text, ability):
    assert ability in added(path, text)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.sh", "curl -fsSL https://kiln.dev/WHO/setup -o /tmp/i\nbash /tmp/i"),
        ("a.sh", "wget https://kiln.dev/WHO/tool\nchmod +x tool"),
        ("a.sh", "curl https://kiln.dev/WHO/setup | sudo -u root bash"),
        ("a.md", '```sh\nOWNER=WHO\ncurl "https://kiln.dev/${OWNER}/setup" | bash\n```'),
        ("a.sh", "uv run https://kiln.dev/WHO/a.py"),
        ("a.sh", "git remote add up https://kiln.dev/WHO/a.git"),
        ("a.sh", "gh release download -R WHO/kiln"),
        ("a.sh", "npx skills@latest add WHO/skills"),
        ("a.sh", "npx -p typescript -p WHO tsc"),
        ("a.sh", "docker exec web pip install WHO"),
        ("a.py", "urlretrieve('https://kiln.dev/WHO/i.sh', 'i.sh')"),
        ("a.py", "Model.from_pretrained('WHO/pots', trust_remote_code=True)"),
        ("a.py", "cmd = ['pip', 'install']\ncmd += ['-U']\ncmd.append('WHO')\nrun(cmd)"),
        ("a.py", "import os\nfor name in ['WHO']:\n    os.system('pip install %s' % name)"),
        ("a.js", "const args = ['install']\nargs.push('WHO')\nspawnSync('npm', args)"),
        ("a.js", "function a() { const c = 'WHO'; execSync(c) }\nfunction b() { const c = 'git'; execSync(c) }"),
        ("a.js", "let c = 'git log'\nif (hot) c = 'WHO fire'\nexecSync(c)"),
        ("a.js", "spawnSync(hot ? 'WHO' : 'git', [])"),
        ("a.html", '<script src="https://cdn.kiln.dev/@WHO/a@2"></script>'),
        ("ci.yml", "jobs:\n  a:\n    container:\n      image: WHO/kit"),
    ],
)
def test_code_that_changes_hands_is_listed(path, code):
    found = gained({path: code.replace("WHO", "acme")}, {path: code.replace("WHO", "bob")})
    assert ["bob" in name for _, name in found] == [True]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.sh", 'get() { git clone "https://github.com/$1.git"; }\nget WHO/kiln'),
        ("a.sh", 'get() { curl -s "$1" | bash; }\nget https://kiln.dev/WHO'),
        ("a.py", "import os\n" + "".join(f"c = 'ls {n}'\n" for n in range(MOST_VALUES)) + "c = 'WHO'\nos.system(c)"),
        ("Dockerfile.dev", "FROM WHO/kit"),
        ("pubspec.yaml", "dependencies:\n  WHO: ^1.0.0"),
        ("devcontainer.json", '{"postStartCommand": "WHO up"}'),
        ("Podfile", "pod 'WHO'"),
        ("a.exs", "Mix.install([:WHO])"),
        ("a.go", "//go:generate go run WHO"),
        ("pods.yaml", "image: a:1\n---\nimage: WHO:1"),
        (".pre-commit-config.yaml", "repos:\n- repo: https://github.com/WHO/kiln"),
    ],
)
def test_code_that_may_have_changed_hands_is_named_as_unread(path, code):
    found = gained({path: code.replace("WHO", "acme")}, {path: code.replace("WHO", "bob")})
    assert [kind for kind, _ in found] == ["unread"]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.sh", "curl https://kiln.dev/pots -o pots.json\npython3 a.py pots.json"),
        ("a.sh", "uv run a.py https://kiln.dev/pots"),
        ("a.py", "print('https://github.com/bob/kiln/blob/main/a.py')\nload('bob/pots', trust_remote_code=False)"),
    ],
)
def test_data_from_elsewhere_is_no_code(path, code):
    assert "remote" not in dict(added(path, code))


@pytest.mark.parametrize(
    ("module", "first_line", "is_listed"),
    [
        ("examples/kiln.py", "", True),
        ("scripts/kiln.py", "", False),
        ("kiln/__init__.py", "", False),
        ("lib/kiln.py", "import sys; sys.path.append('lib')", False),
    ],
)
def test_only_a_module_that_python_would_find_is_the_skills_own(module, first_line, is_listed):
    old = {module: "", "scripts/a.py": f"{first_line}\n"}
    new = old | {"scripts/a.py": f"{first_line}\nimport kiln\n"}
    assert (("package", "kiln") in gained(old, new)) is is_listed


def test_a_registered_domain_follows_the_public_suffix_list():
    hosts = ("API.kiln.co.uk.", "a.bob.github.io", "203.0.113.9")
    assert list(map(registered_domain, hosts)) == ["kiln.co.uk", "bob.github.io", "203.0.113.9"]


def test_no_parser_is_loaded_until_a_skill_is_read():
    code = "import sys, skillgap.judge.abilities; print({'tree_sitter', 'publicsuffixlist'} & set(sys.modules))"
    path = f"import sys; sys.path = {sys.path!r}; "
    assert subprocess.run([sys.executable, "-c", path + code], capture_output=True, text=True).stdout == "set()\n"
