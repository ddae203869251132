import os
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from skillgap.errors import DeadlineError, ServiceError
from skillgap.host.deadline import time_limit
from skillgap.host.embedding import load_embedder
from skillgap.host.files import cache_dir
from support.cli import ROOT, write_files
from support.server import Response, serve


def python(code, *options):
    """Run code in a fresh interpreter, for what depends on the modules that are loaded."""
    prelude = f"import sys; sys.path.insert(0, {str(ROOT / 'src')!r}); from skillgap.host.embedding import *\n"
    return subprocess.run([sys.executable, *options, "-c", prelude + code], capture_output=True, text=True)


def test_model_is_downloaded_once(hub, tiny_model):
    assert tiny_model.missing_files()
    load_embedder(tiny_model)
    hub.clear()
    load_embedder(tiny_model).embed(["bread"])
    assert not tiny_model.missing_files()
    assert hub == []


def test_download_is_silent_and_sends_no_stored_login_or_telemetry(hub, tiny_model):
    write_files(Path.home(), {".cache/huggingface/token": "hf_private"})
    done = python(f"load_embedder({tiny_model!r}).embed(['bread'])")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert {request["path"].rpartition("/")[2] for request in hub} == {"tiny.onnx", "tokenizer.json"}
    assert "hf_private" not in str(hub)


def test_token_goes_to_the_hub_and_not_to_where_it_redirects(hub, hub_folder, tiny_model, monkeypatch):
    storage = os.environ["HF_ENDPOINT"].replace("127.0.0.1", "localhost")
    facts = {"X-Repo-Commit": tiny_model.revision, "X-Linked-Etag": "tag"}

    def redirect(request):
        size = (hub_folder / request.path.partition(f"{tiny_model.revision}/")[2]).stat().st_size
        return Response(302, headers={"Location": storage + request.path, "X-Linked-Size": size, **facts})

    with serve(redirect) as front:
        monkeypatch.setenv("HF_ENDPOINT", front.url)
        monkeypatch.setenv("HF_TOKEN", "hf_private\n")
        load_embedder(tiny_model)
    assert {request.headers.get("authorization") for request in front.requests} == {"Bearer hf_private"}
    assert hub
    assert "hf_private" not in str(hub)


def test_refused_token_does_not_cost_the_public_model(hub_folder, tiny_model, monkeypatch):
    def answer(request):
        file = hub_folder / request.path.partition(f"{tiny_model.revision}/")[2]
        facts = {"X-Repo-Commit": tiny_model.revision, "ETag": "tag"}
        return Response(401) if "authorization" in request.headers else Response(200, file.read_bytes(), facts)

    with serve(answer) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_TOKEN", "hf_expired")
        load_embedder(tiny_model)
    assert not tiny_model.missing_files()


def test_file_with_another_digest_is_refused_and_not_kept(hub, hub_folder, tiny_model):
    (hub_folder / "tokenizer.json").write_text("{}")
    with pytest.raises(ServiceError, match="expected digest"):
        load_embedder(tiny_model)
    assert list((cache_dir() / "model").iterdir()) == []


def test_damaged_copy_is_fetched_again(embedder, tiny_model):
    tiny_model.weights.path.write_bytes(b"damaged")
    assert tiny_model.missing_files()
    assert len(load_embedder(tiny_model).embed(["bread"])) == 1


def test_file_that_the_hub_lacks_is_a_service_error(hub, hub_folder, tiny_model):
    (hub_folder / "onnx/tiny.onnx").unlink()
    with pytest.raises(ServiceError, match="could not be downloaded"):
        load_embedder(tiny_model)


def test_unreachable_hub_fails_without_waiting():
    with time_limit(10), pytest.raises(ServiceError, match="could not be downloaded"):
        load_embedder()


def test_silent_hub_is_given_up_at_the_deadline(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{silent.getsockname()[1]}")
        with time_limit(0.5), pytest.raises(DeadlineError):
            load_embedder()


def test_unusable_cache_folder_is_a_service_error(hub, tiny_model):
    cache_dir().write_text("a file")
    with pytest.raises(ServiceError, match="could not write"):
        load_embedder(tiny_model)


def test_missing_packages_are_named():
    done = python("load_embedder()", "-S")
    assert "ServiceError: numpy is not installed" in done.stderr


def test_model_that_does_not_run_is_a_service_error(embedder, tiny_model):
    not_a_model = replace(tiny_model, weights=tiny_model.tokenizer)
    with pytest.raises(ServiceError, match="could not be loaded"):
        load_embedder(not_a_model).embed(["bread"])


def test_texts_of_one_topic_are_alike(embedder):
    bread, oven, planets = np.array(embedder.embed(["bread", "oven", "planets"]))
    assert (bread @ oven, bread @ planets) == (1, 0)


def test_vector_is_the_same_alone_in_a_batch_and_from_the_cache(embedder):
    alone = embedder.embed(["bread planets oven"])[0]
    assert embedder.embed(["bread planets oven"])[0] == alone
    (cache_dir() / "derived/derived.sqlite").unlink()
    assert embedder.embed(["a much longer text", "bread planets oven"])[1] == alone


def test_each_text_is_embedded_once(embedder):
    embedder.embed(["bread", "oven", "bread"])
    embedder.embed(["oven", "planets"])
    assert embedder.embedded == 3


def test_warm_search_does_not_load_the_runtime(embedder, tiny_model):
    embedder.embed(["bread"])
    done = python(f"load_embedder({tiny_model!r}).embed(['bread']); print(*sys.modules)")
    assert {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"} & set(done.stdout.split()) == set()


def test_embedding_stops_at_the_deadline(embedder):
    with time_limit(0), pytest.raises(DeadlineError):
        embedder.embed(["bread"])
