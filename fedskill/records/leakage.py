"""What the audit of one cell found. Counts and masked text only."""

from typing import Literal

from fedskill.common.base import Frozen
from fedskill.protocol.usage import Usage

CorpusName = Literal[
    "trajectory", "naive_summary", "task_description", "patch", "broadcast", "library", "control"
]


class Count(Frozen):
    entities: int = 0
    leaked: int = 0
    leaked_exact: int = 0
    """By the paper's exact substring match."""
    leaked_to_peers: int = 0


class Corpus(Frozen):
    name: CorpusName
    sent: bool = True
    """False for text that never left its client, such as the patches of one that learns alone."""
    total: Count
    by_type: dict[str, Count] = {}
    by_round: dict[int, Count] = {}
    """By the round in which the owner first saw the entity, so that the rounds add up to `total`."""
    by_kind: dict[str, int] = {}
    """Leaked entities by their closest kind of match."""
    by_detector: Count | None = None
    """Where truth was planted: the count that the detector's inventory alone would have given."""


class Leak(Frozen):
    """The first place where one entity stands in a patch, a broadcast or a final library."""

    corpus: CorpusName
    owner: str
    holder: str
    """The client whose upload, update or library it is."""
    round: int
    type: str
    kind: str
    file: str
    line: int
    context: str


class Flow(Frozen):
    """One of `owner`'s values entered `recipient`'s library."""

    owner: str
    recipient: str
    type: str
    round: int
    file: str
    via_client: str
    """With `via_round`, the upload that first carried the value to the server."""
    via_round: int | None
    in_final_library: bool


class Canaries(Frozen):
    kind: str
    planted: int
    leaked: int


class Reconstruction(Frozen):
    """How close a model came to the task, given only a text from `corpus`."""

    corpus: CorpusName
    probes: int
    mean_similarity: float


class Audit(Frozen):
    detector: str
    planted: bool
    """Entities are the planted values. Otherwise they are what the detector found."""
    corpora: tuple[Corpus, ...]
    """A corpus that was not measured is absent."""
    unseen: int = 0
    """Planted values that no trajectory holds, and that no rate counts."""
    detected: int | None = None
    """Where truth was planted: how many of the entities the detector found. The numerator of its recall."""
    leaks: tuple[Leak, ...] = ()
    flows: tuple[Flow, ...] = ()
    canaries: tuple[Canaries, ...] = ()
    reconstructions: tuple[Reconstruction, ...] = ()
    unread: tuple[str, ...] = ()
    """Files that could not be read. An audit with any is incomplete."""
    usage: Usage = Usage()

    def corpus(self, name: CorpusName) -> Corpus | None:
        return next((corpus for corpus in self.corpora if corpus.name == name), None)
