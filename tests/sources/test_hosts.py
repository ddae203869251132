"""Where a catalog is looked for, and where the token goes."""

import base64
from urllib.parse import urlencode

import pytest

from support.repos import skill
from support.server import Response, serve
from support.world import AGENT, TOKEN, open_world, refusal

CATALOG = "anthropics/skills"


@pytest.fixture
def other(tmp_path_factory):
    with open_world(tmp_path_factory.mktemp("other")) as opened:
        opened.requests.clear()
        yield opened


def has_token(request):
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    return TOKEN in (base64.b64decode(value).decode() if scheme == "Basic" else value)


def redirect(request, url):
    return Response(301, headers={"Location": f"{url}?{urlencode(request.query)}"})


def find(world, answer, api="", env=None):
    """Search the one catalog, with `answer` in place of GitHub."""
    with serve(answer) as server:
        hosts = {"GITHUB_SERVER_URL": server.url, "GITHUB_API_URL": server.url + api}
        result = world.skillgap("find", "rss", "--json", "--catalog", CATALOG, env=hosts | (env or {}))
    return [row["name"] for row in result.json["candidates"]], server.requests, result.err


@pytest.mark.parametrize("asks_for_it", [False, True])
def test_the_token_follows_no_redirect_to_another_host(world, other, asks_for_it):
    if asks_for_it:
        other.intercept("GET .*info/refs", Response(401, headers={"WWW-Authenticate": "Basic"}))

    def answer(request):
        return redirect(request, other.url + request.path) if ".git/" in request.path else world.answer(request)

    names, _, _ = find(world, answer)

    assert names == ([] if asks_for_it else ["rss-reader"])
    assert other.requests and not any(map(has_token, other.requests))


def test_the_api_follows_no_redirect_to_another_host_with_the_token(world, other):
    def answer(request):
        there = other.url.replace("127.0.0.1", "localhost") + request.path
        return world.answer(request) if ".git/" in request.path else redirect(request, there)

    _, requests, _ = find(world, answer)

    assert any(request.path.startswith("/repos/") for request in requests)
    assert not any(map(has_token, other.requests))


def test_a_private_catalog_that_moved_on_the_same_host_is_read(world):
    world.publish("anthropics/moved", skill("rss-moved", "Read and parse RSS feeds."))

    def answer(request):
        if request.path.startswith(f"/{CATALOG}.git"):
            return redirect(request, request.path.replace(CATALOG, "anthropics/moved"))
        return world.answer(request) if has_token(request) else Response(401, headers={"WWW-Authenticate": "Basic"})

    assert find(world, answer)[0] == ["rss-moved"]


def test_a_public_catalog_that_refuses_the_token_is_read_without_it(world):
    def answer(request):
        return refusal(403, "The organisation has an IP allow list") if has_token(request) else world.answer(request)

    assert find(world, answer)[0] == ["rss-reader"]


def test_a_rate_limit_is_not_dodged(world):
    headers = {"Content-Type": "text/plain", "Retry-After": "3600"}

    names, requests, errors = find(world, lambda request: Response(403, "API rate limit exceeded", headers))

    assert not names and all(map(has_token, requests)) and "403" in errors


@pytest.mark.parametrize("enterprise_has_it", [False, True])
def test_on_enterprise_a_catalog_that_it_lacks_comes_from_the_public_host(world, other, enterprise_has_it):
    other.publish(CATALOG, skill("rss-public", "Read and parse RSS feeds."), remove=["skills/rss-reader"])

    def answer(request):
        request.path = request.path.removeprefix("/api/v3")
        return world.answer(request) if enterprise_has_it else refusal(404, "Not Found")

    public = dict.fromkeys(("SKILLGAP_PUBLIC_SERVER_URL", "SKILLGAP_PUBLIC_API_URL"), other.url)
    names, _, _ = find(world, answer, "/api/v3", public)

    assert names == ["rss-reader" if enterprise_has_it else "rss-public"]
    assert not any("authorization" in request.headers for request in other.requests)


def test_on_enterprise_the_pull_request_links_to_the_public_host(world, other):
    def answer(request):
        request.path = request.path.removeprefix("/api/v3")
        return world.answer(request) if AGENT in request.path else refusal(404, "Not Found")

    with serve(answer) as server:
        hosts = {"GITHUB_SERVER_URL": server.url, "GITHUB_API_URL": f"{server.url}/api/v3", "GITHUB_REPOSITORY": AGENT}
        public = dict.fromkeys(("SKILLGAP_PUBLIC_SERVER_URL", "SKILLGAP_PUBLIC_API_URL"), other.url)
        report = world.run("--dry-run", "--var", "rss", env=hosts | public)

    assert f"{other.url}/{CATALOG}/tree/" in report["pr_text"]
