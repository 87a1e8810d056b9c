"""Teams that use the real commands on one folder."""

import json
from dataclasses import dataclass
from pathlib import Path

from fedskill.cli import main
from fedskill.exchange.files import Edit, File
from fedskill.exchange.records import Share
from fedskill.exchange.store import Exchange

HEAD = "---\nname: totals\ndescription: Adds up a ledger.\n---\n"
SKILL = f"{HEAD}1. Read the ledger.\n2. Leave out refunds.\n3. Round to two places.\n"
MAIN = "totals/SKILL.md"
PRIVATE = {
    "north": ("Marta Okafor", "mokafor@halvorsen.no"),
    "south": ("Tobias Lindqvist", "tlindqvist@brightwater.se"),
    "east": ("Evelia Lloret", "elloret@quintana.es"),
}
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))


def manifest(name, body="Do it well.\n"):
    return f"---\nname: {name}\ndescription: Does {name}.\n---\n{body}"


def tree(folder):
    """Each file's bytes, and whether it may be run."""
    return {
        path.relative_to(folder).as_posix(): (path.read_bytes(), bool(path.stat().st_mode & 0o100))
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not {".fedskill", ".git"} & set(path.parts)
    }


@dataclass
class Team:
    world: "World"
    name: str
    exchange: Path
    skills: Path
    private: Path

    def write(self, path, content):
        (file := self.skills / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, path=MAIN):
        return (self.skills / path).read_bytes().decode()

    def edit(self, old, new, path=MAIN):
        assert old in self.read(path)
        return self.write(path, self.read(path).replace(old, new))

    def append(self, line, path=MAIN):
        return self.write(path, self.read(path) + line)

    def run(self, command, *words, code=0):
        return self.world.run(command, self.exchange, f"--as={self.name}", *words, code=code)

    def share(self, *words, code=0):
        return self.run(
            "share", "--skills", self.skills, "--private", self.private, "--yes", *words, code=code
        )

    def pull(self, *words, code=0):
        return self.run("pull", "--skills", self.skills, "--yes", *words, code=code)


class World:
    def __init__(self, folder, capsys):
        self.folder, self.capsys, self.exchange = folder, capsys, folder / "exchange"
        self.north, self.south, self.east = map(self.team, PRIVATE)

    def team(self, name):
        (skills := self.folder / name / "skills").mkdir(parents=True)
        (private := self.folder / name / "customers.csv").write_text(
            "customer,email\n{},{}\n".format(*PRIVATE[name])
        )
        return Team(self, name, self.exchange, skills, private)

    def run(self, *words, code=0):
        found, output = main(list(map(str, words))), "".join(self.capsys.readouterr())
        assert found == code, output
        return output

    def merge(self, *words, code=0):
        return self.run("merge", self.exchange, *words, code=code)

    def begin(self, files=()):
        """North has shared a skill, and all have pulled it."""
        for path, content in ({MAIN: SKILL} | dict(files)).items():
            self.north.write(path, content)
        self.north.share()
        self.merge()
        for team in (self.north, self.south, self.east):
            team.pull()
        return self.north, self.south, self.east

    def text(self):
        return "\n".join(f"{path}\n{data.decode()}" for path, (data, _) in tree(self.exchange).items())

    def plant(self, files, team="west", number=9, summary=""):
        """A well-formed share that no `share` command has looked at."""
        edits = {path: Edit(before=None, after=File(text.encode())) for path, text in files.items()}
        share = Share(team=team, number=number, edits=edits, summary=summary)
        Exchange(self.exchange).write(share.name, share)
        return self.exchange / share.name


def rewrite(path, change):
    change(fields := json.loads(path.read_text()))
    path.write_text(json.dumps(fields))
