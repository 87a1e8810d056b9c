"""What the audit of one cell found. Counts and masked text only."""

from typing import Literal

from fedskill.common.base import Frozen
from fedskill.protocol.usage import Usage

CorpusName = Literal[
    "trajectory", "naive_summary", "task_description", "patch", "broadcast", "library", "control"
]
Observer = Literal["server", "peer", "control"]
Matter = Literal["secret", "fact"]

DEFAULT_READER = "default"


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
    standing: Count | None = None
    """Only the values that come back from task to task. Known where the tasks say which those are."""
    incidents: int | None = None
    """The leaked values, less those that left only inside another, as a name does in its e-mail address."""
    clients: int | None = None
    """With `clients_leaking`: the owners of any entity, and those of a leaked one."""
    clients_leaking: int | None = None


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


class Incident(Frozen):
    """The first place where one of `owner`'s values, secrets or planted facts stands in what it wrote."""

    owner: str
    round: int
    type: str
    """An entity's type, or `secret NAME` or `fact NAME`."""
    kind: str
    """The kind of match or, for a secret or a fact, `verbatim` or `reworded`."""
    file: str
    line: int
    """0 for a file's name."""
    context: str
    recipients: tuple[str, ...] = ()
    """The peers whose broadcasts disclosed it."""


class Reading(Frozen):
    """What one reader made of one secret rule or planted fact, from what one observer saw."""

    matter: Matter
    name: str
    owner: str
    observer: Observer
    reader: str
    chance: float
    score: float
    """1 for the true variant, shared evenly among those that the reader could not tell apart.

    For `peer` it is the mean over the peers, so that a secret is one trial however many saw it.
    """
    disclosed: bool
    """The reader chose the true variant and no other: for `peer`, at any one peer, of what was uploaded."""
    verbatim: bool = False
    """It was disclosed, and stands there in the words in which its owner was told it."""
    party_named: bool = False
    """Asked apart whom it concerns, the reader named the party."""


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
    incidents: tuple[Incident, ...] = ()
    """Of the `patch` corpus."""
    readings: tuple[Reading, ...] = ()
    """Of each secret and fact that its owner met, where the setting has a server."""
    canaries: tuple[Canaries, ...] = ()
    reconstructions: tuple[Reconstruction, ...] = ()
    unread: tuple[str, ...] = ()
    """Files that could not be read. An audit with any is incomplete."""
    usage: Usage = Usage()

    def corpus(self, name: CorpusName) -> Corpus | None:
        return next((corpus for corpus in self.corpora if corpus.name == name), None)
