from tests.evolvers.conftest import stage  # noqa: F401
