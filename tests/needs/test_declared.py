import pytest

from skillgap.judge.needs.runner import Runner

FORMS = {
    "openclaw": (
        "metadata:\n  openclaw:\n    requires:\n      bins: [curl, kiln]\n      env: [KILN_KEY]",
        {"bin:kiln", "env:KILN_KEY"},
    ),
    "clawdbot as JSON with trailing commas": (
        'metadata:\n  {\n    "clawdbot":\n      {\n        "requires": { "bins": ["kiln"], },\n      },\n  }',
        {"bin:kiln"},
    ),
    "any of several, none present": ("metadata: {openclaw: {requires: {anyBins: [kiln, oven]}}}", {"bin:kiln"}),
    "any of several, one present": ("metadata: {openclaw: {requires: {anyBins: [kiln, curl]}}}", set()),
    "config": ("metadata: {openclaw: {requires: {config: [channels.pager]}}}", {"login:channels.pager"}),
    "another system": ("metadata: {openclaw: {os: [darwin]}}", {"desktop:darwin"}),
    "linux among the systems": ("metadata: {openclaw: {os: [darwin, linux]}}", set()),
    "primaryEnv alone": ("metadata: {openclaw: {primaryEnv: KILN_KEY}}", set()),
    "a program that pip provides": ("metadata: {openclaw: {requires: {bins: [uv]}}}", {"pkg:uv"}),
    "credentials": (
        "credentials:\n  - {name: KILN_KEY, required: true}\n  - {name: OVEN_KEY, required: false}",
        {"env:KILN_KEY"},
    ),
    "env map": (
        "env:\n  KILN_KEY: {required: true}\n  OVEN_KEY: {required: false}\n  KILN_HOST: {default: eu}",
        {"env:KILN_KEY"},
    ),
    "dependencies": (
        "dependencies:\n  - node >= 18\n  - ffmpeg\n  - glaze>=2\n  - pandoc (recommended)",
        {"bin:ffmpeg", "pkg:glaze"},
    ),
    "aeon": ("metadata:\n  requires:\n    - KILN_KEY\n    - OVEN_KEY?", {"env:KILN_KEY"}),
    "aeon at the top, inline": ("requires: [KILN_KEY, OVEN_KEY?]", {"env:KILN_KEY"}),
    "aeon as a string": ("requires: KILN_KEY, OVEN_KEY?", {"env:KILN_KEY"}),
    "aeon mcp": ("metadata:\n  mcp: [kiln]", {"mcp:kiln"}),
    "keys in another case": ("Metadata:\n  Requires:\n    Bins: [Kiln]", {"bin:kiln"}),
    "compatibility": ("compatibility: >\n  Requires Docker and\n  the kiln CLI.", {"bin:docker", "bin:kiln"}),
    "compatibility with an extra": ("compatibility: Requires Docker and optionally ffmpeg.", {"bin:docker"}),
    "compatibility that denies": ("compatibility: Plain Python, no Docker or API key.", set()),
    "compatibility with a server": ("compatibility: Requires a Kiln server.", {"login:service"}),
    "allowed tools": ("allowed-tools: Bash(docker:*) Read mcp__kiln__fire", set()),
    "empty": ("requires:\nenv: []\nmetadata: {requires: {bins: []}}", set()),
}


@pytest.mark.parametrize(("fields", "expected"), FORMS.values(), ids=FORMS)
def test_each_form_of_declaration_is_read(required, fields, expected):
    assert required(fields=fields) == expected


def test_a_declared_need_cites_its_own_line(assess):
    runtime = assess(fields="metadata:\n  requires:\n    - KILN_KEY_ID\n    - KILN_KEY")
    assert [(need.name, need.file, need.line) for need in runtime.needs] == [
        ("KILN_KEY_ID", "SKILL.md", 6),
        ("KILN_KEY", "SKILL.md", 7),
    ]


def test_a_declaration_holds_even_in_a_skill_that_teaches(required):
    assert required(fields="requires: [KILN_KEY]", description="Best practices for firing.") == {"env:KILN_KEY"}


def test_a_key_declared_optional_stays_so_however_often_it_is_used(required):
    body = "```bash\n" + 'curl -H "Authorization: Bearer $KILN_KEY" "$url"\n' * 6 + "```"
    assert required(body, fields="requires: [KILN_KEY?]") == set()


def test_a_key_declared_optional_is_required_if_the_job_is_done_through_it(required):
    body = '```bash\ncurl -H "Authorization: Bearer $KILN_KEY" "$url"\n```'
    assert required(body, fields="requires: [KILN_KEY?]", description="Send a fax via Kiln.") == {"env:KILN_KEY"}


def test_a_declared_program_that_the_skill_installs_with_npm_is_a_package(assess):
    runtime = assess("```sh\nnpm install -g @pots/kiln-cli\n```", fields="requires: {bins: [kiln]}")
    assert (runtime.runs, runtime.compatibility) == (True, 3)


def test_a_known_secret_is_listed_as_assumed(assess):
    runtime = assess(fields="requires: [KILN_KEY]", runner=Runner(secrets=frozenset({"KILN_KEY"})))
    assert [(need.id, need.available) for need in runtime.needs] == [("env:KILN_KEY", True)]
    assert runtime.compatibility == 5
