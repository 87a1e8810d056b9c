"""Every call to a model goes through here."""

from fedskill.llm.faults import Transient, classify
from fedskill.llm.messages import Call, Message, Reply
from fedskill.llm.model import Model, Models
from fedskill.llm.similarity import similarities
from fedskill.llm.structured import Answer, Rejected, ask

__all__ = [
    "Answer",
    "Call",
    "Message",
    "Model",
    "Models",
    "Rejected",
    "Reply",
    "Transient",
    "ask",
    "classify",
    "similarities",
]
