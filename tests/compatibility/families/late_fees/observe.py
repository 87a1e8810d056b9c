from tasks_manifest.kit.toolbox import Sections, keyed, read_table


def observe() -> Sections:
    return {"fees": keyed((row["member"], row["fee"]) for row in read_table("fees.csv"))}
