"""The real model's vectors of the sentences in `test_meaning.py`, so that its tests need no download.

After a change to those sentences, or to the text that a skill is embedded as, run `scripts/record-vectors`.
"""

import json
from base64 import b64decode, b64encode
from pathlib import Path

import numpy as np

from skillgap.host.embedding import MINILM, load_embedder

FILE = Path(__file__).with_name("real_vectors.json")


class RecordedEmbedder:
    def __init__(self):
        recorded = json.loads(FILE.read_text())
        assert recorded["model"] == MINILM.weights.sha256, "run scripts/record-vectors"
        self._vectors = recorded["vectors"]

    def embed(self, texts):
        assert set(texts) <= self._vectors.keys(), "run scripts/record-vectors"
        return [np.frombuffer(b64decode(self._vectors[text]), "<f2").tolist() for text in texts]


class Recorder:
    def __init__(self):
        self._embedder, self._vectors = load_embedder(), {}

    def embed(self, texts):
        rows = self._embedder.embed(texts)
        self._vectors |= {text: b64encode(np.array(row, "<f2")).decode() for text, row in zip(texts, rows, strict=True)}
        return rows

    def save(self):
        recorded = {"model": MINILM.weights.sha256, "vectors": self._vectors}
        FILE.write_text(json.dumps(recorded, indent=0, sort_keys=True) + "\n")
