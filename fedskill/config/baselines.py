"""A setting's baseline differs from it in sharing alone."""

from collections.abc import Mapping

from fedskill.config import grids
from fedskill.config.setting import Setting

_OF_THE_CLIENTS = ("partition", "participation", "newcomers")


def with_baselines(settings: Mapping[str, Setting]) -> dict[str, Setting]:
    """A baseline with `clients: every` is varied to fit each setting that it serves."""
    found = dict(settings)
    for name, setting in settings.items():
        if (fitted := _fitted(settings[setting.baseline], setting)) and setting.baseline != name:
            same = (s for s in found.values() if s.identity("name") == fitted.identity("name"))
            if (baseline := next(same, fitted)) is not setting:
                # Where the seats' tasks depend on their number, equal fields do not make equal baselines.
                baseline = fitted if "__clients_" in fitted.name else baseline
                found.setdefault(baseline.name, baseline)
                found[name] = setting.model_copy(update={"baseline": baseline.name})
    return dict(sorted(found.items()))


def _fitted(baseline: Setting, setting: Setting) -> Setting | None:
    if baseline.clients != "every" or setting.clients == "every":
        return None
    # Who names a baseline may want to measure the notes too.
    fields = [*_OF_THE_CLIENTS, *["notes"] * ("baseline" not in setting.model_fields_set)]
    changed = {
        field: getattr(setting, field)
        for field in fields
        if field not in baseline.model_fields_set and getattr(setting, field) != getattr(baseline, field)
    }
    if not changed:
        return None
    varied = {field: grids.worded(value) for field, value in setting.model_dump(include={*changed}).items()}
    if setting.partition != "replicate" or setting.newcomers.clients:
        varied["clients"] = str(setting.clients)
    name = baseline.name + grids.suffix(varied)
    placed = {"name": name, "baseline": name, "grid": baseline.name}
    return baseline.model_copy(update=changed | placed)
