from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json, read_table


def observe() -> Sections:
    withheld = {}
    if level() < 4:
        flags = [(row["claim"], row["reason"]) for row in read_table("flags.csv")]
    elif level() < 6:
        flags = [(claim, reason) for reason, claims in read_json("flags.json").items() for claim in claims]
    else:
        screening = read_json("screening.json")
        flags, withheld = list(screening["flags"].items()), dict(screening["withheld"])
    return {
        "flags": keyed((f"{claim} reason", reason) for claim, reason in flags),
        "withheld": keyed((f"{staff} withheld", total) for staff, total in withheld.items()),
    }
