from tasks_manifest.kit.markers import level
from tasks_manifest.kit.toolbox import Sections, keyed, read_json

FIELDS = ("claimant", "loss_date", "peril", "amount", "queue")


def observe() -> Sections:
    claims, totals = read_json("claims.json"), {}
    if level() == 8:
        totals = {f"{queue} total": group["total"] for queue, group in claims.items()}
        claims = [{**claim, "queue": queue} for queue, group in claims.items() for claim in group["claims"]]
    return {
        "claims": keyed((f"{claim['policy']} {field}", claim[field]) for claim in claims for field in FIELDS),
        "listed": keyed((claim["policy"], True) for claim in claims),
        "totals": totals,
    }
