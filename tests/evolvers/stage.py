"""A client on the tiny tasks, with real sandboxes and verifiers. Only its model follows a script."""

import json
import re
from dataclasses import dataclass

from fedskill.client import evolvers
from fedskill.client.client import Client
from fedskill.llm import Models
from fedskill.protocol import skillfile
from fedskill.protocol.messages import Profile
from fedskill.protocol.skills import Library
from fedskill.records.budget import Budget
from fedskill.records.store import CellStore, RunStore
from fedskill.trial import sandboxes, tasks
from fedskill.trial.attempt import Trials
from tests.evolvers import ledgers
from tests.provider import Provider, says

RIGHT = """Run: awk -F, '$3=="paid"{s+=$2}END{print s}' *.csv > total.txt"""
WITH_REFUNDS = "Run: awk -F, 'NR>1{s+=$2}END{print s}' *.csv > total.txt"
DESCRIPTION = "Use to add up a sales ledger."
PROFILE = Profile(id="c0", seat=0, backbone="sim-lister", harness="builtin-fenced")


def agent(request):
    """It runs its skills' and its guidance's `Run:` lines, and has no idea of its own."""
    if len(request["messages"]) != 2:
        return says("DONE")
    guided = "\n".join(re.findall(r"Run: (.*)", request["messages"][1]["content"]))
    skills = "cat $SKILLS/*/SKILL.md | sed -n 's/.*Run: //p' | bash"
    return says(f"```bash\ncat *.csv; cat $SKILLS/*/SKILL.md; {skills}\n{guided}\n```")


def form_of(request):
    found = re.search(r'schema:\n\{"title": "(\w+)"', request["messages"][0]["content"])
    return found[1] if found else "agent"


def change(text, skill="totals", file="SKILL.md"):
    return {"op": "ADD", "skill": skill, "file": file, "description": DESCRIPTION, "content": text}


def library(text, name="totals", description=DESCRIPTION):
    return Library.of({f"{name}/SKILL.md": skillfile.join({"name": name, "description": description}, text)})


@dataclass
class Stage:
    folder: object
    server: Provider

    def __post_init__(self):
        self.tasks, self.twins = ledgers.write(self.folder)
        self.store = CellStore(self.folder / "cell")

    def script(self, agent=agent, **forms):
        """Each form's answers in turn. The last repeats."""
        waiting = {name: list(answers) for name, answers in forms.items()}

        def answer(request):
            if (form := form_of(request)) == "agent":
                return agent(request)
            return says(waiting[form].pop(0) if len(waiting[form]) > 1 else waiting[form][0])

        self.server.answer = answer

    def client(self, evolver, months=(1,), twins=True, start=None, sandbox=None, guard=None, **options):
        options = {name: str(value) for name, value in options.items()}
        roster = self.server.roster(retries=0)
        return Client(
            trials=Trials(PROFILE, sandbox or sandboxes.sandbox("process"), self.store),
            models=Models.of(roster, Budget(RunStore(self.folder), None), self.store),
            family=tasks.families(self.tasks, self.twins if twins else None)["tasks"],
            seed=0,
            tasks=list(months),
            evolver=evolvers.evolver(evolver, options) if isinstance(evolver, str) else evolver,
            library=start or Library(),
            guard=guard,
            allowance=evolvers.allowance(options),
        )

    def asked(self, form):
        """The text of each request for that form."""
        return [
            json.dumps(r["messages"], ensure_ascii=False) for r in self.server.requests if form_of(r) == form
        ]


def learn(client, round=1):
    lesson = client.learn(client.attempt(round), round)
    client.apply(lesson.patch)
    return lesson


def text_of(client):
    return "\n".join(client.library.files.values())


STRATEGIES = {
    "skill": "totals",
    "choices": ["refunds"],
    "variables": ["the month"],
    "strategies": [{"picks": ["out"], "note": RIGHT + "\n"}, {"picks": ["in"], "note": WITH_REFUNDS}],
}
SKILLEVOLVER = {
    "Strategies": [STRATEGIES],
    "Contrast": [{"only_winners_did": ["They left refunds out."]}],
    "SkillEdit": [{"changes": [change(RIGHT)]}],
    "SkillAudit": [{"faults": []}],
}


def generated(line, **more):
    return {"changes": [change(line)], "command": line.removeprefix("Run: "), **more}


LAX_SUITE = {"python": "def test_is_a_number():\n    int(open('total.txt').read())\n"}
COEVOSKILLS = {
    "GeneratedSkill": [generated(RIGHT)],
    "SurrogateSuite": [LAX_SUITE],
    "Diagnosis": [{"causes": ["Refunds were counted."]}],
}


def new_skill(line, name="totals", description=DESCRIPTION):
    return {"name": name, "description": description, "steps": [line]}


SKILLADAPTOR = {
    "Localisation": [{"earliest_step": 3, "type": "skill_missing", "lesson": "Write the total."}],
    "NewSkill": [new_skill(RIGHT)],
    "Blame": [{"weights": [{"skill": "totals", "weight": 0.9}]}],
}
