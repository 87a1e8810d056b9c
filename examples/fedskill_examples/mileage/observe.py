from fedskill.kit import Sections, keyed, read_table


def observe() -> Sections:
    return {"pay": keyed((row["driver"], row["pay"]) for row in read_table("pay.csv"))}
