import argparse

import pytest

from privacy import Detector, command


@pytest.fixture(scope="session")
def detector():
    return Detector()


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Writes files into a fresh folder and runs the command there."""
    monkeypatch.chdir(tmp_path)

    def run(files, *options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        code = command.run(parser.parse_args(["--private", "data", "--outgoing", "skills", *options]))
        return code, *capsys.readouterr()

    return run
