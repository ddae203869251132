"""The small local model that tells how alike two texts are.

Its packages are an extra and slow to load, so each is imported only where it is needed.
"""

import hashlib
import os
import struct
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from skillgap.errors import DeadlineError, ServiceError
from skillgap.host.cache import recall, remember
from skillgap.host.deadline import time_left, within
from skillgap.host.files import cache_dir

Vector = tuple[float, ...]

PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")
DOWNLOAD_SECONDS = 90
_FIRST_REPLY_SECONDS = 10
_MOST_CHARACTERS = 1000
_SAVE_EVERY = 500
_STORED_AS = "<f2"
# The model is public, so an expired token need not cost it.
_REFUSALS = (401, 403)
_QUIET_HUB = ("HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_PROGRESS_BARS", "HF_HUB_DISABLE_XET")


@dataclass(frozen=True)
class ModelFile:
    name: str
    """Its path in the hub's repository."""
    sha256: str

    @property
    def path(self) -> Path:
        return cache_dir() / "model" / Path(self.name).name

    def is_intact(self, copy: Path) -> bool:
        try:
            with copy.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except OSError:
            return False


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    """A commit, so that a later upload cannot take the files away."""
    weights: ModelFile
    tokenizer: ModelFile

    def missing_files(self) -> list[ModelFile]:
        return [file for file in (self.tokenizer, self.weights) if not file.is_intact(file.path)]


MINILM = Model(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    ModelFile("onnx/model_quantized.onnx", "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    ModelFile("tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
)


class Embedder:
    """Turns texts into unit vectors. The model is checked and loaded only once a text is not in the cache."""

    def __init__(self, model: Model = MINILM) -> None:
        self.embedded = 0
        """How many texts have really been run through the model."""
        self._model = model

    def embed(self, texts: Sequence[str]) -> list[Vector]:
        """Raises ServiceError if the model does not run or time runs out."""
        readable = [text[:_MOST_CHARACTERS].encode(errors="replace") for text in texts]
        keys = [hashlib.sha256(text).hexdigest() for text in readable]
        known = recall(set(keys), self._model.weights.sha256)
        missing = list({key: text for key, text in zip(keys, readable, strict=True) if key not in known}.items())
        for start in range(0, len(missing), _SAVE_EVERY):
            fresh = {}
            try:
                for key, text in missing[start : start + _SAVE_EVERY]:
                    known[key] = fresh[key] = self._embed_one(text.decode())
            finally:
                remember(fresh, self._model.weights.sha256)
        return [struct.unpack(f"<{len(known[key]) // 2}e", known[key]) for key in keys]

    def _embed_one(self, text: str) -> bytes:
        """Never in a batch: the model quantises each input as a whole, so neighbours would change the vector."""
        if not time_left():
            raise DeadlineError("time ran out while the model was reading descriptions")
        tokenizer, session = self._runtime
        import numpy as np

        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = session.run(None, inputs)[0][0].mean(axis=0)
        self.embedded += 1
        return bytes((mean / np.linalg.norm(mean)).astype(_STORED_AS).tobytes())

    @cached_property
    def _runtime(self) -> tuple[Any, Any]:
        fetch_model(self._model)
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            from tokenizers import Tokenizer

            onnxruntime.set_default_logger_severity(4)
            options = onnxruntime.SessionOptions()
            # Spinning threads starve each other on a runner whose few cores are busy.
            options.add_session_config_entry("session.intra_op.allow_spinning", "0")
            session = onnxruntime.InferenceSession(self._model.weights.path, options, ["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(self._model.tokenizer.path)
            tokenizer.padding = None
            return tokenizer.compile(), session
        except Exception as error:  # Neither package has a base class for its errors.
            raise ServiceError(f"the model could not be loaded ({type(error).__name__})") from error


def load_embedder(model: Model = MINILM) -> Embedder:
    fetch_model(model)
    return Embedder(model)


def fetch_model(model: Model) -> None:
    """Downloads whatever is absent or damaged. Raises ServiceError if the packages or the model cannot be had."""
    if absent := [package for package in PACKAGES if not find_spec(package)]:
        raise ServiceError(f"{absent[0]} is not installed; it comes with skillgap[semantic]")
    # NumPy would start threads for large products, which we never make, and they spin while it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if missing := model.missing_files():
        within(DOWNLOAD_SECONDS, "the model hub", lambda: _download(model, missing))


def _download(model: Model, files: list[ModelFile]) -> None:
    # The hub's client reads these once, on import.
    os.environ.update(dict.fromkeys(_QUIET_HUB, "1"), HF_HUB_VERBOSITY="critical")
    for file in files:
        try:
            file.path.parent.mkdir(parents=True, exist_ok=True)
            aside = tempfile.TemporaryDirectory(dir=file.path.parent, prefix=".download-")
        except OSError as error:
            raise ServiceError(f"could not write to {file.path.parent}: {error.strerror}") from error
        with aside as folder:
            try:
                copy = _fetch(model, file.name, folder, os.environ.get("HF_TOKEN", "").strip())
                if intact := file.is_intact(copy):
                    copy.replace(file.path)
            except Exception as error:  # The client passes on the errors of whichever HTTP library it is built on.
                raise ServiceError(f"{model.repository} could not be downloaded ({type(error).__name__})") from error
        if not intact:
            raise ServiceError(f"{file.name} of {model.repository} does not have the expected digest")


def _fetch(model: Model, name: str, folder: str, token: str) -> Path:
    """The hub's client leaves the token behind when a redirect leads to another host."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    where: dict[str, Any] = {"revision": model.revision, "endpoint": endpoint}
    # Unless told False, the client would look for a token that some earlier login left on this machine.
    sent = token or False
    try:
        # The download itself retries an unreachable hub for half a minute; this request fails at once.
        get_hf_file_metadata(hf_hub_url(model.repository, name, **where), token=sent, timeout=_FIRST_REPLY_SECONDS)
    except HfHubHTTPError as error:
        if token and error.response.status_code in _REFUSALS:
            return _fetch(model, name, folder, token="")
        raise
    return Path(hf_hub_download(model.repository, name, local_dir=folder, token=sent, **where))
