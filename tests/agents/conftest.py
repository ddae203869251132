import ssl
from pathlib import Path

import pytest
import trustme

from support.server import Response, serve


@pytest.fixture(autouse=True)
def no_default_catalog(isolated, monkeypatch, dead_url):
    monkeypatch.setenv("SKILLGAP_AGENTS_CATALOG_URL", dead_url.replace("http:", "https:") + "/README.md")


@pytest.fixture
def claude(isolated):
    return Path.home() / ".claude"


@pytest.fixture
def site(no_default_catalog, monkeypatch, tmp_path):
    """The pages of the catalog's HTTPS server, by path. A test fills them in."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    pages = {}

    def answer(request):
        page = pages.get(request.path, Response(404))
        return page if isinstance(page, Response) else Response(body=page)

    with serve(answer, context) as server:
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        monkeypatch.setenv("SKILLGAP_AGENTS_CATALOG_URL", f"{server.url}/main/README.md")
        yield pages
