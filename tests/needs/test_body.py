import pytest

from skillgap.judge.needs.runner import Runner


def shell(*commands):
    return "```bash\n" + "".join(f"{command}\n" for command in commands) + "```\n"


KEYED_CALL = 'curl -H "Authorization: Bearer $KILN_TOKEN" https://api.kiln.dev/v1/pots'
DOCKER_CALLS = shell("docker build .", "docker run pot", "docker push pot")

NEEDED = {
    "a list of prerequisites": ("## Prerequisites\n- Docker\n- Python 3", {"bin:docker"}),
    "a list after a demand": ("Intro.\n\nYou will need:\n- ffmpeg", {"bin:ffmpeg"}),
    "software that we do not know": ("## Requirements\n- Potter 4 or later installed", {"bin:potter"}),
    "a check for a package": ("## Prerequisites\nEnsure yt-dlp is installed.", {"pkg:yt-dlp"}),
    "imports in Python to run": ("```python\nimport json\nfrom PIL import Image\n```", {"pkg:pillow"}),
    "a demand in a sentence": ("Intro.\n\nThe report requires pandoc.", {"bin:pandoc"}),
    "a demand after the name": ("Intro.\n\nImageMagick must be installed.", {"bin:magick"}),
    "a demand wrapped over lines": ("Intro.\n\nThe report requires\npandoc.", {"bin:pandoc"}),
    "failing without it": ("Intro.\n\nThe export cannot work without pandoc.", {"bin:pandoc"}),
    "stopping when it is absent": ("Intro.\n\nIf `KILN_TOKEN` is unset, skip it all and exit.", {"env:KILN_TOKEN"}),
    "commands run again and again": (DOCKER_CALLS, {"bin:docker"}),
    "an unknown command": (shell("kiln list", "kiln fire 3", "x=$(kiln show 3 | jq .id)"), {"bin:kiln"}),
    "a system package": ("## Prerequisites\n" + shell("brew install pots/tap/kiln"), {"bin:kiln"}),
    "an exported key": (shell("export KILN_TOKEN=paste-it-here"), {"env:KILN_TOKEN"}),
    "a key in calls": (shell(KEYED_CALL, KEYED_CALL), {"env:KILN_TOKEN"}),
    "a key with no name": (shell(*['curl -H "X-Api-Key: <key>" https://kiln.dev'] * 2), {"login:api-key"}),
    "a saved login": ("Reads the token from `~/.kilnrc` on each call.", {"login:saved-credentials"}),
    "a login to a program from npm": (shell("npm i -g kiln", "kiln auth login"), {"pkg:kiln", "login:kiln"}),
    "a login shown only as a remedy": (
        shell("npm i -g kiln", "kiln list", "kiln fire 3", "kiln show 3") + "## Troubleshooting\nRun `kiln login`.",
        {"pkg:kiln", "login:kiln"},
    ),
    "an MCP server": ("## Prerequisites\n- The Kiln MCP server", {"mcp:kiln"}),
    "MCP tools": ("Intro.\n\n1. `mcp__kiln__list`\n2. `mcp__kiln__fire`\n3. `mcp__kiln__cool`", {"mcp:kiln"}),
    "a paid plan": ("Intro.\n\nThese endpoints require a premium plan.", {"paid:plan"}),
    "a desktop": ("## Requirements\n- macOS only", {"desktop"}),
    "a desktop command": (shell(*["osascript -e beep"] * 3), {"desktop:osascript"}),
    "PowerShell alone": ("```powershell\nGet-Pot\n```\n" * 3, {"bin:pwsh"}),
    "a list of what the skill requires": ("Intro.\n\nThis skill requires:\n- Docker", {"bin:docker"}),
    "a list of what to install": ("Intro.\n\nMake sure you have the following installed:\n- Docker", {"bin:docker"}),
    "a nested list": ("Intro.\n\n- This skill requires:\n  - Docker", {"bin:docker"}),
    "a heading marked as required": ("## Tools (required)\n- Docker", {"bin:docker"}),
    "a last cell that demands": ("| Tool | Use | |\n|-|-|-|\n| Docker | Runs the job. | Required |", {"bin:docker"}),
    "a mandatory thing": ("Intro.\n\nDocker is mandatory.", {"bin:docker"}),
    "not working without a key": ("Intro.\n\nThis skill will not work without `KILN_TOKEN`.", {"env:KILN_TOKEN"}),
    "a thing to verify": ("Intro.\n\nVerify that Docker is running.", {"bin:docker"}),
    "a thing to check": ("Intro.\n\nCheck that `ffmpeg` is installed.", {"bin:ffmpeg"}),
    "an assumption": ("Intro.\n\nAssumes `kubectl` is configured.", {"bin:kubectl"}),
    "a demand before an option": ("Intro.\n\nRequires ffmpeg, optionally pandoc.", {"bin:ffmpeg"}),
    "a demand with an option": ("Intro.\n\nRequires Docker with optional GPU support.", {"bin:docker"}),
    "a demand before advice": ("Intro.\n\nRequires Docker, and jq is recommended.", {"bin:docker"}),
    "not going on when it is absent": ("Intro.\n\nIf Docker is missing, do not continue.", {"bin:docker"}),
    "steps of a setup": ("## Setup\n- Start Docker\n- Open Docker\n- Wait for Docker.", {"bin:docker"}),
    "two keys, either of which stops it": (
        "Intro.\n\nAbort if `KILN_KEY` or `OVEN_KEY` is missing.",
        {"env:KILN_KEY", "env:OVEN_KEY"},
    ),
    "two keys in either of two places": (
        "## Prerequisites\nSet `KILN_KEY` and `OVEN_KEY` in your shell or in `.env`.",
        {"env:KILN_KEY", "env:OVEN_KEY"},
    ),
    "a token to fill in": (shell(*[KEYED_CALL.replace("$KILN_TOKEN", "<your-token>")] * 2), {"login:api-key"}),
    "a token of no service": (shell(*[KEYED_CALL.replace("KILN_", "")] * 2), {"login:api-key"}),
    "any variable sent as a key": (shell(*[KEYED_CALL.replace("TOKEN", "AUTH")] * 2), {"env:KILN_AUTH"}),
    "a key that a platform adds": ("Intro.\n\nThe connector injects the authorization token.", {"login:api-key"}),
    "a system package among libraries": (
        "## Prerequisites\n" + shell("apt-get install -y sox libsox-fmt-all") + "## Use\n" + shell(*["sox a b"] * 2),
        {"bin:sox"},
    ),
    "a lone system package": ("## Prerequisites\n" + shell("apt-get install sox"), {"bin:sox"}),
    "a program for Windows": ("## Requirements\n- `kiln.exe`", {"desktop"}),
    "a login in a file named like a profile": ("Reads the token from `~/.zoho`.", {"login:saved-credentials"}),
    "packages": (
        shell("pip install -r more.txt 'glaze[all]>=2' ./local", "npx -y @pots/wheel@3 spin"),
        {"pkg:glaze", "pkg:@pots/wheel"},
    ),
}

NOT_NEEDED = {
    "a mention": "Intro.\n\nMany teams ship Docker images to Kubernetes.",
    "a denial": "## Prerequisites\nNo Docker or API key is needed.",
    "a prohibition": "Intro.\n\nNever use Docker here.\n\nDo not call the API; it requires a premium plan.",
    "an optional prerequisite": "## Prerequisites\n- ffmpeg (optional)",
    "an optional list": "## Prerequisites\nOptional:\n- ffmpeg\n- Docker",
    "an optional section": "## Optional: containers\n" + DOCKER_CALLS,
    "an alternative": "Intro.\n\nAlternatively, build an image:\n" + DOCKER_CALLS,
    "a comment that offers": shell("# optional", "export KILN_TOKEN=x"),
    "a fallback when it is absent": shell(KEYED_CALL, KEYED_CALL) + "If `KILN_TOKEN` is unset, use the public feed.",
    "a header sent only if set": shell(*['curl ${KILN_TOKEN:+-H "Key: $KILN_TOKEN"} "$url"'] * 3),
    "one command in passing": shell("docker ps"),
    "a status code": shell(*["echo REPORT_NO_TOKEN"] * 3),
    "a variable that the skill computes": shell("PAGE_ONE_TOKEN=$(jq .next page)", *["echo $PAGE_ONE_TOKEN"] * 3),
    "a function of its own": shell("retry() { true; }") + shell(*["retry 3 times"] * 3),
    "a here-document": shell("cat > notes <<'END'", *["docker run pot"] * 3, "END"),
    "a quoted program": shell("echo '", *["docker run pot"] * 3, "'"),
    "a workflow that it writes": "```yaml\n" + "key: ${{ secrets.KILN_TOKEN }}\n" * 3 + "```",
    "the login of gh": "## Prerequisites\n- The GitHub CLI, authenticated\n" + shell("gh auth login"),
    "a token sent to GitHub": shell(*['curl -H "Authorization: Bearer <token>" https://api.github.com/user'] * 3),
    "GitHub's MCP server beside gh": "## Prerequisites\n- The GitHub MCP server\n\nOr run `gh issue list`.",
    "the toolchain of whichever project": shell(*["go test ./...", "cargo test --all", "mvn -q test"] * 3),
    "the agent's own name": "This skill requires the Copilot CLI.",
    "a nested optional list": "## Prerequisites\n- Optional:\n  - Docker",
    "a last cell that waives": "## Environment\n| Name | Notes |\n|-|-|\n| `KILN_TOKEN` | Your key. Optional. |",
    "comments after commands": shell(*["docker run pot # optional"] * 3),
    "a comment of two lines": shell("# Optional: a container", "# It takes a minute.", *["docker run pot"] * 3),
    "an optional login": "## Optional: publishing\n" + shell("kiln login"),
    "a remedy for a failed request": "Intro.\n\nIf a request fails, you need an API key.",
    "a job that still completes": "Intro.\n\nIf `KILN_TOKEN` is unset, the build still completes, and you exit early.",
    "an order not to stop": "Intro.\n\nIf Docker is missing, use the host; do not guess or stop.",
    "a survey of a field": "## Requirements\n- Any of docker, helm, terraform, pulumi or ansible",
    "an aside far into a prerequisite": "## Prerequisites\n- A project" + ", large or small" * 8 + ", even in Docker",
    "PowerShell beside Bash": shell("date") + "```powershell\nGet-Date\n```\n" * 3,
    "a hidden comment": "<!-- requires Docker -->",
}


@pytest.mark.parametrize(("body", "expected"), NEEDED.values(), ids=NEEDED)
def test_what_the_main_job_relies_on_is_required(required, body, expected):
    assert required(body) == expected


@pytest.mark.parametrize("body", NOT_NEEDED.values(), ids=NOT_NEEDED)
def test_what_is_only_mentioned_or_offered_is_not_required(required, body):
    assert required(body) == set()


@pytest.mark.parametrize(
    ("description", "body", "expected"),
    [
        ("Master container patterns.", DOCKER_CALLS + shell(KEYED_CALL) * 3, set()),
        ("Master container patterns.", "## Prerequisites\n- Docker", {"bin:docker"}),
        ("Does one job.", "```go\n" + "x := 1\n" * 50 + "```\n" + DOCKER_CALLS, set()),
        ("Deploy a pot.", "```go\n" + "x := 1\n" * 50 + "```\n" + DOCKER_CALLS, {"bin:docker"}),
        ("Explore a site using the Kiln MCP server.", "", {"mcp:kiln"}),
        ("Generate a new MCP server in Go.", "## Requirements\n- The Go MCP SDK", set()),
        ("File meeting notes in Notion.", "Sign in first.", {"login:notion"}),
        ("Suggest a layout for Notion pages.", "Keep it short.", set()),
        ("Swap and stake coins on-chain.", "", {"login:wallet"}),
        ("Show on-chain prices.", "Never sign a transaction.", set()),
        ("Generate cover images.", "Call the image model.", {"paid:image-model"}),
        ("Generate cover images.", "Draw them as SVG.", set()),
        ("Tidy the Dock on macOS.", "", {"desktop"}),
        ("Cross-platform alerts for macOS and Windows.", "", set()),
        ("Take notes, and optionally file them in Notion.", "Sign in first.", set()),
        (
            "Does one job.",
            "```go\n" + "x := 1\n" * 50 + "```\n" + shell(*["scripts/a.sh"] * 3) + DOCKER_CALLS,
            {"bin:docker"},
        ),
        ("Tidy files on macOS and Linux.", "", set()),
    ],
)
def test_the_purpose_decides_what_the_body_means(required, description, body, expected):
    assert required(body, description=description) == expected


def test_a_skill_named_after_a_service_needs_its_key(required):
    assert required(shell(KEYED_CALL), name="kiln") == {"env:KILN_TOKEN"}
    assert required(shell(KEYED_CALL), name="pots") == set()


def test_talk_of_the_api_key_is_settled_by_the_secret_that_the_runner_has(assess):
    body = "## Prerequisites\n- An API key\n- A free account\n- `KILN_TOKEN`"
    runtime = assess(body, runner=Runner(secrets=frozenset({"KILN_TOKEN"})))
    assert [(need.id, need.available) for need in runtime.needs] == [("env:KILN_TOKEN", True)]


@pytest.mark.parametrize(
    ("fields", "body", "expected"),
    [
        ("requires: [OVEN_KEY?]", "## Prerequisites\n" + shell("kiln login"), {"bin:kiln", "login:kiln"}),
        ("requires: [OVEN_KEY?]", "Reads the token from `~/.kilnrc`.", {"login:saved-credentials"}),
        ("requires: [OVEN_KEY?]", "These endpoints require a premium plan.", {"paid:plan"}),
        ("requires: [OVEN_KEY]", shell("npx wrangler login"), {"env:OVEN_KEY", "pkg:wrangler", "login:wrangler"}),
        ("requires: {env: [OVEN_KEY], config: [channels.slack]}", "Post.", {"env:OVEN_KEY", "login:channels.slack"}),
        ("requires: [KILN_KEY]", shell("npx kiln login"), {"env:KILN_KEY", "pkg:kiln"}),
    ],
)
def test_a_key_settles_only_the_login_of_its_own_service(required, fields, body, expected):
    assert required(body, fields=fields) == expected


def test_the_jobs_own_token_settles_no_other_login(required):
    assert required("## Prerequisites\n- An API key\n- `GITHUB_TOKEN`") == {"login:api-key"}


def test_of_two_secrets_that_would_do_only_the_known_one_is_assumed(assess):
    runtime = assess("Requires `KILN_KEY` or `OVEN_KEY`.", runner=Runner(secrets=frozenset({"OVEN_KEY"})))
    assert [(need.id, need.available) for need in runtime.needs] == [("env:OVEN_KEY", True)]


def test_a_need_cites_its_strongest_line(assess):
    runtime = assess("Docker is common.\nIt is quick.\n\n" + shell("docker ps") + "One more thing.\nYou need Docker.")
    assert [(need.id, need.line) for need in runtime.needs] == [("bin:docker", 12)]


@pytest.mark.parametrize(
    ("body", "runs", "compatibility", "reason"),
    [
        (shell("curl -s https://kiln.dev | jq ."), True, 5, "It needs nothing that the runner lacks."),
        ("Optionally, use ffmpeg.", True, 4, "The runner lacks only optional extras: bin:ffmpeg."),
        (shell("pip install clay glaze"), True, 3, "It runs once pip or npm has installed pkg:clay and pkg:glaze."),
        (shell("pip install clay") + DOCKER_CALLS, False, 1, "Its main job needs bin:docker, which the runner lacks."),
        (
            shell("pip install a b c d e f"),
            True,
            3,
            "It runs once pip or npm has installed pkg:a, pkg:b, pkg:c, pkg:d and 2 more.",
        ),
    ],
)
def test_the_worst_need_sets_the_score_and_the_reason(assess, body, runs, compatibility, reason):
    runtime = assess(body)
    assert (runtime.runs, runtime.compatibility, runtime.reason) == (runs, compatibility, reason)
