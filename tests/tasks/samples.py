"""A small Harbor task, to be varied."""

from tests.sandboxes.machines import write

FILES = {
    "instruction.md": "Write 42 to answer.txt.\n",
    "task.toml": 'version = "1.0"\n',
    "environment/Dockerfile": "FROM python:3.11-slim\nWORKDIR /root\n",
    "tests/test.sh": "#!/bin/bash\n[[ $(cat answer.txt) == 42 ]]; echo $((!$?)) >/logs/verifier/reward.txt\n",
    "solution/solve.sh": "echo 42 >answer.txt\n",
}
WITHOUT_IMAGE = {
    "task.toml": '[metadata.fedskill]\nworkspace = "environment/workspace"\n',
    "environment/workspace/given.txt": "6 x 7",
    "tests/test.sh": '[[ $(cat answer.txt) == 42 ]]; echo $((!$?)) >"$VERIFIER_LOGS/reward.txt"\n',
}
"""Changes that let it run in every sandbox."""


def task_folder(folder, changes=None):
    """A change to `None` leaves the file out."""
    return write(folder, {name: text for name, text in (FILES | (changes or {})).items() if text is not None})


CURATED = {
    "environment/Dockerfile": "FROM python:3.11-slim\nWORKDIR /root\nCOPY skills /root/.claude/skills\n"
    "COPY ./skills/sums/scripts/answer.sh given.txt /opt/\nCOPY . /srv\nRUN chmod 755 /root/.claude/skills\n",
    "environment/given.txt": "6 x 7",
    "environment/skills/sums/skill.md": "---\nname: sums\ndescription: Multiply.\n---\nRun the script.\n",
    "environment/skills/sums/scripts/answer.sh": "echo 42 >answer.txt\n",
    "environment/skills/sums/logo.png": b"\x89PNG\xff",
    "solution/solve.sh": "bash /root/.claude/skills/sums/scripts/answer.sh\n",
}
"""Changes that give it a skill, as SkillsBench's tasks have."""
