"""A manifest can take a package from somewhere other than the registry."""

import json

import pytest

from skillgap.formats.dependencies import inline_dependencies, read_dependencies

THERE = "https://code.example/kiln"


def addresses(dependencies):
    return [(each.name, each.address) for each in dependencies if each.address]


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("pyproject.toml", f'[tool.uv.sources]\nkiln = {{ git = "{THERE}" }}\nown = {{ path = "own" }}', ""),
        ("pyproject.toml", f'[tool.uv.sources]\nkiln = [{{ url = "{THERE}" }}, {{ workspace = true }}]', ""),
        ("pyproject.toml", f'[tool.poetry.dependencies]\nkiln = {{ url = "{THERE}" }}', "kiln"),
        ("Pipfile", f'[packages]\nkiln = {{ git = "{THERE}" }}\npots = "*"', "kiln"),
        ("Pipfile", f'[dev-packages]\nkiln = {{ file = "{THERE}" }}\nown = {{ file = "./own.whl" }}', "kiln"),
        ("package.json", json.dumps({"overrides": {"pots": {"kiln": THERE, ".": "1.0"}, "a": "$@own/a"}}), ""),
        ("package.json", json.dumps({"resolutions": {"**/kiln": THERE, "own": "file:./own"}}), ""),
        ("package.json", json.dumps({"pnpm": {"overrides": {"kiln": THERE}}}), ""),
    ],
)
def test_address_is_given_and_a_local_path_or_a_version_is_none(path, text, name):
    assert addresses(read_dependencies(text.encode(), path)) == [(name, THERE)]


@pytest.mark.parametrize("swap", ["npm:other@1", "stranger/kiln"])
def test_override_may_name_another_package_or_a_repository(swap):
    manifest = json.dumps({"overrides": {"kiln": swap}}).encode()

    assert addresses(read_dependencies(manifest, "package.json")) == [("", swap)]


def test_script_may_name_its_own_sources():
    script = f'# /// script\n# dependencies = ["kiln"]\n# [tool.uv.sources]\n# kiln = {{ git = "{THERE}" }}\n# ///\n'

    assert addresses(inline_dependencies(script, "run.py")) == [("", THERE)]
