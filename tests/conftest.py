import os
import socket

import pytest
from hypothesis import HealthCheck, settings

from support.fork import Fork
from support.world import open_world

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

KEPT_VARIABLES = ("PATH", "LANG", "TMPDIR", "LD_LIBRARY_PATH", "PYTEST_CURRENT_TEST", "COVERAGE_PROCESS_CONFIG")
HOST_VARIABLES = ("GITHUB_API_URL", "GITHUB_SERVER_URL", "SKILLS_API_URL", "TELEGRAM_API_URL", "HF_ENDPOINT")


@pytest.fixture(scope="session")
def dead_url():
    """A loopback port that is ours and refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory, dead_url):
    """No secret, no setting of the developer's and no outside host reaches a test."""
    for name in set(os.environ) - set(KEPT_VARIABLES):
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("SKILLGAP_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("SKILLGAP_INDEX", "off")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in HOST_VARIABLES:
        monkeypatch.setenv(name, dead_url)
    monkeypatch.chdir(home)


@pytest.fixture
def world(tmp_path):
    with open_world(tmp_path) as opened:
        yield opened


@pytest.fixture
def fork(tmp_path):
    return Fork(tmp_path)
