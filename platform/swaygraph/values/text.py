"""Text to Schwartz's five higher-order values, by a sentence encoder and a logistic head."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import redirect_stderr, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from swaygraph.errors import InputError, MissingExtraError
from swaygraph.utils.arrays import Array, Floats
from swaygraph.utils.progress import log

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

# With the basic values that each is made of.
DIMENSIONS = {
    "conservation": ("Conformity", "Security", "Tradition"),
    "hedonism": ("Hedonism",),
    "openness_to_change": ("Self-direction", "Stimulation"),
    "self_enhancement": ("Achievement", "Power"),
    "self_transcendence": ("Benevolence", "Universalism"),
}
# Its embedding tells the encoder that a head was fitted on from any other.
PROBE = "Freedom, safety and kindness matter more to some people than to others."


class Head(NamedTuple):
    """A logistic regression on embeddings for each of ValueEval's `labels`, in rows."""

    labels: Array
    weights: Floats
    biases: Floats
    probe: Floats

    def score(self, embeddings: Floats) -> pd.DataFrame:
        """For each text and dimension, the chance of at least one of the dimension's labels."""
        absent = 1 / (1 + np.exp(embeddings @ self.weights.T + self.biases))
        return 1 - pd.DataFrame(
            {
                dimension: absent[:, [name.startswith(basics) for name in self.labels]].prod(axis=1)
                for dimension, basics in DIMENSIONS.items()
            }
        )


def head_file(encoder: str) -> Path:
    return Path(__file__).with_name("heads") / f"{encoder.rpartition('/')[2]}.npz"


def embed(encoder: "SentenceTransformer", texts: Sequence[str]) -> Floats:
    found = encoder.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(found, dtype=float)


class TextScorer:
    """An encoder with its head. The encoder's libraries take seconds, so the first text loads them.

    `name` differs between any two scorers whose scores cannot be compared.
    """

    def __init__(self, encoder: str, folder: Path | None = None, device: str = "cpu") -> None:
        self._encoder_name, self._folder, self._device = encoder, folder, device
        file = head_file(encoder)
        self.name = f"{file.stem}-{hashlib.sha256(file.read_bytes()).hexdigest()[:8]}"
        with np.load(file) as arrays:
            self._head = Head(**arrays)

    def score(self, texts: Sequence[str]) -> pd.DataFrame:
        return self._head.score(embed(self._encoder, texts))

    @cached_property
    def _encoder(self) -> "SentenceTransformer":
        try:
            import sentence_transformers  # noqa: F401
        except ModuleNotFoundError:
            raise MissingExtraError("Scoring posts", "text") from None
        # The library draws a bar even for what is on disk. Its loggers got stderr on import.
        with redirect_stderr(io.StringIO()):
            if self._folder:
                return self._load(str(self._folder), local_files_only=True)
            with suppress(_Unusable):
                return self._load(self._encoder_name, local_files_only=True)
        log.info("Downloading %s from Hugging Face, once", self._encoder_name)
        return self._load(self._encoder_name)

    def _load(self, source: str, **how: Any) -> "SentenceTransformer":
        from sentence_transformers import SentenceTransformer

        from swaygraph.models.devices import find_device

        device = str(find_device(self._device))
        advice = f"Set encoder_folder to a folder that holds a copy of {self._encoder_name}."
        try:
            encoder = SentenceTransformer(source, device=device, **how)
        # The hub, the tokenizers and the readers of weights share no narrower kind.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise _Unusable(f"The encoder {source} cannot be loaded: {cause}. {advice}") from error
        (found,), expected = embed(encoder, [PROBE]), self._head.probe
        if found.shape != expected.shape or not found @ expected > 0.999:
            raise _Unusable(f"{source} is not the encoder that the head was fitted on. {advice}")
        return encoder


class _Unusable(InputError):
    """An encoder is missing, incomplete or the wrong one."""
