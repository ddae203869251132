"""A model that is small enough to build in a test, and a hub on loopback that serves it."""

import json
import struct
import threading
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skillgap.formats.settings import Settings
from skillgap.host.embedding import Model, ModelFile, load_embedder
from skillgap.judge.fit.matcher import Matcher
from skillgap.model.skills import Origin, Skill
from skillgap.vocabulary import load_vocabulary
from support.cli import write_files

# Words of one topic share a vector, and the topics are at right angles. Any other word has almost none.
TOPICS = ["telescope astronomy planets stargazing", "sourdough baking bread oven", "saga compensation rollback"]
WORDS = {word: topic for topic, words in enumerate(TOPICS) for word in words.split()}
REVISION = "a" * 40
FLOAT, INT64 = 1, 7


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(*fields):
    """A protocol buffer of `(field number, integer or text or bytes)`."""
    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            encoded += varint(number << 3 | 2) + varint(len(data)) + data
    return encoded


def onnx_lookup_table():
    """An ONNX graph of one Gather node, with the inputs of the real model."""
    size = len(TOPICS) + 1
    rows = [[0.01 * (at == len(TOPICS)) for at in range(size)]]
    rows += [[float(at == topic) for at in range(size)] for topic in WORDS.values()]
    values = b"".join(struct.pack(f"<{size}f", *row) for row in rows)

    def tensor(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    graph = message(
        (1, message((1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather"))),
        (2, "tiny"),
        (5, message((1, len(rows)), (1, size), (2, FLOAT), (8, "table"), (9, values))),
        *((11, tensor(name, INT64)) for name in ("input_ids", "attention_mask", "token_type_ids")),
        (12, tensor("states", FLOAT)),
    )
    return message((1, 8), (7, graph), (8, message((2, 13))))


def word_tokenizer():
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *WORDS])}
    model = {"type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]"}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    return json.dumps({"version": "1.0", "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": model}).encode()


@pytest.fixture
def hub_folder(tmp_path):
    files = {"onnx/tiny.onnx": onnx_lookup_table(), "tokenizer.json": word_tokenizer()}
    return write_files(tmp_path / "hub/test/tiny/resolve" / REVISION, files)


@pytest.fixture
def tiny_model(hub_folder):
    names = ("onnx/tiny.onnx", "tokenizer.json")
    return Model(
        "test/tiny",
        REVISION,
        *(ModelFile(name, sha256((hub_folder / name).read_bytes()).hexdigest()) for name in names),
    )


@pytest.fixture
def hub(hub_folder, tmp_path, monkeypatch):
    """Serves `hub_folder` as the hub would, and yields the headers of the requests so far."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            requests.append({"path": self.path} | {name.lower(): value for name, value in self.headers.items()})
            self.send_header("ETag", "tag")
            self.send_header("X-Repo-Commit", REVISION)
            super().end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "hub")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield requests
        server.shutdown()


@pytest.fixture
def embedder(hub, tiny_model):
    return load_embedder(tiny_model)


@pytest.fixture(scope="session")
def rank():
    """Ranks `{name: description}` for a query, and gives `{name: Fit}` in that order."""

    def ranked(query, descriptions, embedder=None, title="", keywords=None, **settings):
        origin = Origin("acme/skills")
        skills = [
            Skill(name, title, text, origin, f"{name}/SKILL.md", name, (keywords or {}).get(name, ""))
            for name, text in descriptions.items()
        ]
        matcher = Matcher(skills, load_vocabulary(Settings(**settings)), embedder)
        return {skill.name: fit for skill, fit in matcher.rank(query)}

    return ranked
