"""Privacy is a chain of filters on the way out, on the client's side of the channel."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from fedskill.common import registry
from fedskill.common.base import derive_seed, digest
from fedskill.config.setting import FilterSpec
from fedskill.errors import BadInput
from fedskill.llm import Model, Models
from fedskill.protocol.messages import Profile, Upload
from fedskill.protocol.steps import Sent
from fedskill.protocol.usage import Role, total
from privacy import Detector


class Filter(Protocol):
    """One per client. Its constructor's parameters are its options, but for `context` and `detector`.

    With a method `observe(private, public)`, it is shown each text that its client has seen, before the
    round's upload. It should keep nothing else: after a resume it is not called for finished rounds.
    """

    def __call__(self, upload: Upload) -> Upload | Sent:
        """`Sent` also says how much it replaced and withheld."""


@dataclass
class FilterContext:
    """What a filter may use of its client's."""

    client: Profile
    detector: Detector
    models: Models | None = None
    seed: int = 0
    role: Role = "patcher"
    opened: list[Model] = field(default_factory=list, init=False)

    def model(self, upload: Upload) -> Model:
        """The one that writes the client's patches. What it spends is counted with them."""
        if self.models is None:
            raise BadInput("one of the filters needs a model: choose one with --model")
        name, seed = self.models.roster.patcher_of(self.client.backbone), derive_seed(self.seed, upload.round)
        self.opened.append(self.models.open(name, self.role, self.client.id, seed))
        return self.opened[-1]


class Chain:
    def __init__(
        self, specs: Sequence[FilterSpec], context: FilterContext, folder: Path | None = None
    ) -> None:
        self._context = context
        self._filters: list[tuple[str, Filter]] = []
        for spec in specs:
            made = registry.make(
                "filter", spec.name, spec.options, folder, context=context, detector=context.detector
            )
            if not callable(made):
                raise BadInput(f"the filter {spec.name!r} has no method __call__(upload)")
            self._filters.append((spec.name, made))

    def observe(self, private: str, public: str) -> None:
        for _, one in self._filters:
            if observe := getattr(one, "observe", None):
                observe(private, public)

    def __call__(self, upload: Upload) -> Sent:
        self._context.opened.clear()
        steps = [Sent(upload=upload)]
        for name, one in self._filters:
            result = one(steps[-1].upload)
            if not isinstance(result, Upload | Sent):
                raise BadInput(f"the filter {name!r} returned {type(result).__name__}, and not an Upload")
            steps.append(result if isinstance(result, Sent) else Sent(upload=result))
        altered = [step.altered for step in steps if step.altered is not None]
        return Sent(
            upload=steps[-1].upload,
            replaced=sum(step.replaced for step in steps),
            withheld=sum(step.withheld for step in steps),
            altered=sum(altered) if altered else None,
            usage=total(model.usage for model in self._context.opened),
        )


def identity(name: str, folder: Path | None) -> dict[str, str]:
    """A plug-in's code, or a built-in filter's prompt, `prompts/NAME.md`."""
    prompt = Path(__file__).with_name("prompts") / f"{name}.md"
    if name in registry.BUILT_IN["filter"] and prompt.is_file():
        return {f"prompt of the filter {name}": digest(prompt.read_text("utf-8"))}
    return registry.identity("filter", name, folder)
