"""What can go wrong, sorted by what the sweep does about it."""


class FedskillError(Exception):
    """Its message is written for the user, and is shown without a traceback."""


class BadInput(FedskillError):
    """An option or a file of the user's is wrong. Nothing has run."""


class Outage(FedskillError):
    """Infrastructure failed. The step is not scored, and the same command runs it again."""


class Barred(Outage):
    """Our output limit or the provider's moderation stopped a step, and may well stop it every time."""


class Halt(FedskillError):
    """No cell can go on, as with a bad key or a spent budget. The run stops with partial tables."""


class ContextOverflow(FedskillError):
    """A request did not fit the model. For an agent that has begun its work, this is a scored outcome."""


class DamagedRecord(FedskillError):
    """A stored record cannot be read."""


class Crash(FedskillError):
    """Something unforeseen stopped a cell. Only its type and place are told, as the rest may be private."""
