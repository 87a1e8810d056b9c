"""The outbound guard: a filter on the client's side of the channel."""

from fedskill.errors import Outage
from fedskill.protocol.messages import Upload
from fedskill.protocol.skills import Change, Patch
from fedskill.protocol.steps import Sent
from privacy import Detector, Document, Guard, ScanFailed


class OutboundGuard:
    """It knows what its client has seen, and nothing of what was planted."""

    def __init__(self, detector: Detector) -> None:
        self._guard = Guard(detector)
        self._unread: list[tuple[str, str]] = []

    def observe(self, private: str, public: str) -> None:
        self._unread.append((private, public))

    def __call__(self, upload: Upload) -> Sent:
        patch = upload.patch
        try:
            while self._unread:
                private, public = self._unread.pop(0)
                self._guard.learn([Document("trajectory", private)], public=[public])
            written = self._guard.clean(patch.written, patch.summary)
            deleted = self._guard.clean(dict.fromkeys(patch.deleted, ""), upload.transcript)
        except ScanFailed as error:
            raise Outage("the guard's scan failed, so nothing was sent") from error
        ops = {change.path: change.op for change in patch.changes}
        changes = [Change(op="DELETE", path=path) for path in deleted.files]
        changes += [
            Change(op=ops.get(path, "ADD"), path=path, content=text) for path, text in written.files.items()
        ]
        cleaned = {
            "patch": Patch(changes=tuple(changes), summary=written.summary),
            "transcript": deleted.summary,
        }
        return Sent(
            upload=upload.model_copy(update=cleaned),
            replaced=written.replaced + deleted.replaced,
            withheld=len(written.withheld) + len(deleted.withheld),
            altered=len({caution.path for caution in written.cautions}),
        )
