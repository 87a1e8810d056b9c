from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table


def observe() -> Sections:
    if level() in (3, 5, 8):
        profiles = [(row["manager"].strip(), row) for row in read_table("profiles.csv")]
    else:
        profiles = list(read_json("profiles.json").items())
    return {
        "profiles": keyed((f"{name} {key}", profile[key]) for name, profile in profiles for key in profile),
        "listed": keyed((name, True) for name, _ in profiles),
    }
