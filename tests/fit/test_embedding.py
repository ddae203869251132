import socket
import subprocess
import sys
import time

import pytest

from skillgap.errors import DeadlineError, ServiceError
from skillgap.host.deadline import time_limit
from skillgap.host.embedding import Model, load_embedder
from skillgap.host.files import cache_dir
from support.cli import ROOT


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


def test_download_is_silent_and_sends_no_token_or_telemetry(hub, tiny_model, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_private")
    done = python(f"load_embedder({tiny_model!r}).embed(['bread'])")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert {request["path"].rpartition("/")[2] for request in hub} == {"tiny.onnx", "tokenizer.json"}
    assert "hf_private" not in str(hub)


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
        started = time.monotonic()
        with time_limit(0.5), pytest.raises(DeadlineError):
            load_embedder()
    assert time.monotonic() - started < 5


def test_unusable_cache_folder_is_a_service_error(hub, tiny_model):
    cache_dir().write_text("a file")
    with pytest.raises(ServiceError, match="could not write"):
        load_embedder(tiny_model)


def test_missing_packages_are_named():
    done = python("load_embedder()", "-S")
    assert "ServiceError: numpy is not installed" in done.stderr


def test_model_that_does_not_run_is_a_service_error(embedder, tiny_model):
    not_a_model = Model("test/tiny", weights=tiny_model.tokenizer, tokenizer=tiny_model.tokenizer)
    with pytest.raises(ServiceError, match="could not be loaded"):
        load_embedder(not_a_model).embed(["bread"])


def test_texts_of_one_topic_are_alike(embedder):
    bread, oven, planets = embedder.embed(["bread", "oven", "planets"])
    assert (bread @ oven, bread @ planets) == (1, 0)


def test_vector_is_the_same_alone_in_a_batch_and_from_the_cache(embedder):
    alone = embedder.embed(["bread planets oven"])[0].tolist()
    assert embedder.embed(["bread planets oven"])[0].tolist() == alone
    (cache_dir() / "vectors/vectors.sqlite").unlink()
    assert embedder.embed(["a much longer text", "bread planets oven"])[1].tolist() == alone


def test_each_text_is_embedded_once(embedder):
    embedder.embed(["bread", "oven", "bread"])
    embedder.embed(["oven", "planets"])
    assert embedder.embedded == 3


def test_warm_search_does_not_load_the_runtime(embedder, tiny_model):
    embedder.embed(["bread"])
    done = python(f"load_embedder({tiny_model!r}).embed(['bread']); print(*sys.modules)")
    assert {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"} & set(done.stdout.split()) == {"numpy"}


def test_embedding_stops_at_the_deadline(embedder):
    with time_limit(0), pytest.raises(DeadlineError):
        embedder.embed(["bread"])
