"""Skills that would install well and then do nothing, and skills that one secret would set going."""

import pytest

from skillgap.judge.needs.runner import Runner, only_missing_secret

KEYLESS = "```bash\ncurl https://api.notion.com/v1/search\n```"


@pytest.mark.parametrize("body", ["", "\n \n", "# Helper\n\n## Steps\n", "<!-- to be\nwritten -->\n"])
def test_a_skill_with_no_body_is_dropped(assess, body):
    for runner in (Runner(), Runner(lists_only=True)):
        runtime = assess(body, runner=runner)
        assert not runtime.runs and "no body" in runtime.reason


def test_one_instruction_is_a_body(assess):
    assert assess("# Helper\n\nSummarise the day.").runs


@pytest.mark.parametrize("body", [KEYLESS, "Fetch https://api.notion.com/v1/search for the pages."])
def test_a_call_that_sends_no_key_to_a_service_that_needs_one_is_dropped(assess, body):
    runtime = assess(body, runner=Runner(secrets=frozenset({"NOTION_TOKEN"})))
    assert not runtime.runs and "api.notion.com" in runtime.reason
    assert only_missing_secret(runtime) is None


@pytest.mark.parametrize(
    "body",
    [
        "```bash\ncurl https://api.open-meteo.com/v1/forecast\n```",
        "Never call https://api.notion.com/v1/search.",
        f"Write the note.\n\n## Optional\n\n{KEYLESS}",
        '```bash\ncurl -H "Authorization: Bearer $NOTION_TOKEN" https://api.notion.com/v1/search\n```',
    ],
)
def test_a_call_that_needs_no_key_or_sends_one_is_kept(assess, body):
    assert assess(body, runner=Runner(secrets=frozenset({"NOTION_TOKEN"}))).runs


@pytest.mark.parametrize(
    ("parts", "secret"),
    [
        ({"fields": "requires: [KILN_API_KEY]"}, "KILN_API_KEY"),
        ({"fields": "metadata:\n  requires: [KILN_API_KEY, OVEN_API_KEY?]"}, "KILN_API_KEY"),
        ({"fields": "requires: [KILN_API_KEY, GITHUB_TOKEN]", "body": "Run `pip install glaze`."}, "KILN_API_KEY"),
        ({"body": "Requires KILN_API_KEY or OVEN_API_KEY."}, "KILN_API_KEY"),
        ({"fields": "requires: [KILN_API_KEY?]"}, None),
        ({"fields": "requires: [KILN_API_KEY, OVEN_API_KEY]"}, None),
        ({"fields": "requires: [KILN_API_KEY]", "body": "Requires Docker."}, None),
        ({"fields": "requires: [KILN_API_KEY]", "body": ""}, None),
        ({}, None),
    ],
)
def test_the_one_secret_that_is_all_a_skill_lacks(assess, parts, secret):
    assert only_missing_secret(assess(**parts)) == secret


def test_a_secret_that_is_set_leaves_the_other_as_the_only_one(assess):
    runtime = assess(fields="requires: [KILN_API_KEY, OVEN_API_KEY]", runner=Runner(frozenset({"KILN_API_KEY"})))
    assert only_missing_secret(runtime) == "OVEN_API_KEY"


def test_on_a_developers_machine_needs_are_listed_and_drop_nothing(assess):
    runtime = assess("Requires Docker.", fields="requires: [KILN_API_KEY]", runner=Runner(lists_only=True))
    assert (runtime.runs, runtime.compatibility) == (True, 3)
    assert runtime.reason == "It runs on a machine that has env:KILN_API_KEY and bin:docker."


@pytest.mark.parametrize("profile", [".zshrc", ".bashrc", ".bash_profile", ".profile"])
def test_a_key_in_a_shell_profile_is_one_secret_and_no_saved_login(assess, profile):
    body = f"## Prerequisites\n\nPut your API key in `~/{profile}`:\n\n```sh\nexport KILN_API_KEY=your-key\n```"
    assert only_missing_secret(assess(body)) == "KILN_API_KEY"


@pytest.mark.parametrize(
    ("parts", "keys"),
    [
        ({"fields": "compatibility: No credentials are required; KILN_API_KEY unlocks more."}, set()),
        ({"fields": "compatibility: Requires Docker, with optional GPU support."}, {"bin:docker"}),
        ({"fields": "compatibility: KILN_API_KEY raises the rate limit."}, set()),
        ({"body": "## API keys\n\n| Name | Required |\n|---|---|\n| `KILN_API_KEY` | No (slower) |"}, set()),
        ({"body": "## API keys\n\n| Name | Required |\n|---|---|\n| `KILN_API_KEY` | Yes |"}, {"env:KILN_API_KEY"}),
        ({"fields": "compatibility: No key is needed for the demo; KILN_API_KEY for the rest."}, {"env:KILN_API_KEY"}),
    ],
)
def test_a_key_that_the_skill_says_it_can_do_without_is_optional(required, parts, keys):
    assert required(**parts) == keys


@pytest.mark.parametrize(
    ("description", "secret"), [("Fire pots with the Kiln API.", "KILN_API_KEY"), ("Patterns for the Kiln API.", None)]
)
def test_a_client_that_is_all_source_code_needs_its_key(assess, description, secret):
    body = '```python\nkiln = Kiln(os.environ["KILN_API_KEY"])\n' + "kiln.fire()\n" * 50 + "```\n"
    body += "```js\nnew Kiln(process.env.KILN_KEY)\n```"
    assert only_missing_secret(assess(body, name="kiln", description=description)) == secret
