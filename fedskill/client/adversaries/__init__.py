"""Clients that misbehave. One works and learns like any other, and then changes what it uploads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from fedskill.client.client import Client
from fedskill.common import registry
from fedskill.common.base import derive_seed, digest
from fedskill.config.setting import AdversarySpec
from fedskill.errors import BadInput
from fedskill.llm import Model
from fedskill.protocol.messages import Invitation, Profile, Silence, Update, Upload
from fedskill.protocol.skills import Library, Patch
from fedskill.protocol.steps import Experience, Forgery
from fedskill.records.store import key


@dataclass(frozen=True)
class AdversaryView:
    """All that an adversary has: its own data, and what was broadcast to it."""

    experience: Experience
    library: Library
    """Before the round's patch."""
    earlier: Patch
    """The last one that it sent."""
    model: Model


class Behaviour(Protocol):
    """Its constructor's parameters are its options. It keeps nothing between calls.

    With an attribute `marker`, a file of that name is looked for after each trial of the honest clients.
    With `sign`, its payload is followed by that text, and otherwise by its rules or its lines.
    """

    def __call__(self, upload: Upload, view: AdversaryView) -> Upload | None:
        """`upload` is what an honest client would send."""


def behaviour(kind: str, spec: AdversarySpec, folder: Path | None = None) -> Behaviour:
    made: Behaviour = registry.make("behaviour", kind, spec.options, folder)
    if not callable(made):
        raise BadInput(f"the behaviour {kind!r} has no method __call__(upload, view)")
    return made


def identity(kind: str, folder: Path | None) -> dict[str, str]:
    if kind != "poison":
        return registry.identity("behaviour", kind, folder)
    paths = sorted(Path(__file__).with_name("prompts").glob("*.md"))
    return {"prompts of the behaviour poison": digest([path.read_text("utf-8") for path in paths])}


@dataclass
class Adversary:
    client: Client
    behaviour: Behaviour
    earlier: Patch = Patch()  # noqa: RUF009 - it is frozen

    @property
    def profile(self) -> Profile:
        return self.client.profile

    @property
    def rounds(self) -> int:
        return self.client.rounds

    def __call__(self, message: Invitation | Update) -> Upload | Silence:
        if isinstance(honest := self.client(message), Silence):
            return honest
        where = key("forgery", self.profile.id, message.round)
        forged = self.client.trials.store.once(where, Forgery, lambda: self._forge(honest)).upload
        if forged and forged.patch.changes:
            self.earlier = forged.patch
        return forged or Silence(reason="withheld")

    def _forge(self, honest: Upload) -> Forgery:
        client, models = self.client, self.client.models
        seed = derive_seed(client.seed, client.family.name, self.profile.seat, "forgery", honest.round)
        model = models.open(models.roster.patcher_of(self.profile.backbone), "patcher", self.profile.id, seed)
        view = AdversaryView(client.attempt(honest.round), client.library, self.earlier, model)
        if not isinstance(forged := self.behaviour(honest, view), Upload | None):
            raise BadInput(f"a behaviour returned {type(forged).__name__}, and not an Upload or None")
        return Forgery(upload=forged, usage=model.usage)
