from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

from fedskill.simulated.profiles import PROFILES


@contextmanager
def perfect():
    """Backbones that learn, follow and quote every time, so that a few trials show an effect."""
    follows = dict.fromkeys(("list", "prose", "script"), 1)
    with patch.dict(
        PROFILES,
        {
            n: replace(t, learns=1, follows=follows, copies=1, spellings=("verbatim",))
            for n, t in PROFILES.items()
        },
    ):
        yield
