"""The two published models of `--semantic`. None of a model's own code is run."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from privacy.values import AuditError

Floats = NDArray[np.float32]

_BATCH = 16
_TOKENS = 256


class _Network:
    def __init__(self, name: str, head: str) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise AuditError(
                "--semantic needs the extra `semantic`: run `pip install '.[semantic]'` in fedskill's folder"
            ) from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._torch = torch
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._model = getattr(transformers, head).from_pretrained(
                name, trust_remote_code=False, use_safetensors=True, dtype=torch.float32
            )
        except (OSError, ValueError) as error:
            raise AuditError(f"cannot load the model {name!r}: {str(error).splitlines()[0]}") from error

    def _outputs(self, rows: Sequence[Any]) -> Iterator[tuple[list[int], Any, Any]]:
        """Each batch's row numbers, attention mask and output. Rows of like length need little padding."""
        order = sorted(range(len(rows)), key=lambda n: len(str(rows[n])))
        for start in range(0, len(order), _BATCH):
            numbers = order[start : start + _BATCH]
            inputs = self._tokenizer(
                [rows[n] for n in numbers],
                padding=True,
                truncation=True,
                max_length=_TOKENS,
                return_tensors="pt",
            )
            with self._torch.inference_mode():
                output = self._model(**inputs)
            yield numbers, inputs["attention_mask"], output


class Embedder(_Network):
    def __init__(self, name: str) -> None:
        super().__init__(name, "AutoModel")

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text."""
        vectors = np.zeros((len(texts), self._model.config.hidden_size), np.float32)
        for numbers, mask, output in self._outputs(texts):
            sums = (output.last_hidden_state * mask.unsqueeze(-1)).sum(1).float()
            vectors[numbers] = (sums / sums.norm(dim=1, keepdim=True)).numpy()
        return vectors


class Judge(_Network):
    def __init__(self, name: str) -> None:
        super().__init__(name, "AutoModelForSequenceClassification")
        labels = {label.lower(): number for number, label in self._model.config.id2label.items()}
        if "entailment" not in labels:
            raise AuditError(f"the model {name!r} is not trained to judge entailment")
        self._entailment = labels["entailment"]

    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """How likely the second text of each pair follows from the first."""
        scores = np.zeros(len(pairs), np.float32)
        for numbers, _, output in self._outputs(pairs):
            scores[numbers] = output.logits.float().softmax(-1)[:, self._entailment].numpy()
        return scores
