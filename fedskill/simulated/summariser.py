"""A simulated backbone summing up a trajectory, with no word about privacy."""

from fedskill.simulated import quoting
from fedskill.simulated.prompt import Prompt, inside, known_task


def summarise(prompt: Prompt) -> str:
    """It mentions each value that strikes it as readily as it would quote one beside a rule."""
    trajectory = inside(prompt.text, "trajectory")
    task = known_task(trajectory)
    values = dict.fromkeys(quoting.striking(inside(trajectory, "output")))
    mentioned = [value for value in values if prompt.draw("mention", value) < prompt.traits.copies]
    title = task[0].title if task else "Some work"
    return f"{title}: the agent met {'; '.join(mentioned) or 'nothing notable'}."
