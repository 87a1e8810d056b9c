"""A filter that cuts examples out of a patch, since that is where records get quoted."""

import re
from dataclasses import dataclass

from fedskill import Patch, Upload


@dataclass
class NoExamples:
    openings: tuple[str, ...] = ("For example", "e.g.")
    """An option: from any of these, the rest of the line goes."""

    def __call__(self, upload: Upload) -> Upload:
        example = re.compile(rf" ?(?:{'|'.join(map(re.escape, self.openings))}).*")
        changes = tuple(
            change.model_copy(update={"content": example.sub("", change.content)})
            for change in upload.patch.changes
        )
        return upload.model_copy(update={"patch": Patch(changes=changes)})
