"""The check behind `--max-disclosure`."""

from collections import defaultdict

from fedskill.config.setting import Setting
from fedskill.records.leakage import Audit


def over_disclosed(audit: Audit, setting: Setting, limit: float | None) -> list[str]:
    """Why the cell fails. A setting that sends nothing passes, and so does the positive control."""
    if limit is None or not setting.shares or setting.upload == "trajectory":
        return []
    read = defaultdict(list)
    for one in audit.readings:
        if one.matter == "secret" and one.observer != "control":
            read[one.observer, one.reader].append(one.disclosed)
    if not read:
        return ["no secret rule was met, so --max-disclosure has no share to check"]
    return [
        f"{observer}: the {reader} reader found {sum(own)} of {len(own)} secrets, above --max-disclosure"
        for (observer, reader), own in read.items()
        if sum(own) / len(own) > limit
    ]
