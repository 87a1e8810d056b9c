"""What a sales office does to its decks without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "negatives",
        ("`1,250.00 CR`", "`1,250.00-`", "`<1,250.00>`", "`[1,250.00]`"),
        (
            "In tables, write a negative figure in the form {term}, with no leading minus sign.",
            "We show figures below zero differently: -1,250.00 becomes {term}, and so on.",
            "A table cell with a negative amount follows the pattern {term}.",
        ),
        hint="Look again at how credit balances are shown.",
        otherwise="A negative figure simply has a leading minus sign.",
    ),
    Practice(
        "zeros",
        ("nil", "n.a.", "dormant", "no sales"),
        (
            "In tables, a figure of exactly zero is written `{term}`.",
            "We never show 0.00 in a table cell: it reads `{term}` instead.",
            "Put `{term}` in the cell of a customer's quarter whose figure is zero.",
        ),
        hint="Look again at quarters without revenue.",
        otherwise="A figure of zero is written as 0.00.",
    ),
    Practice(
        "large_figures",
        (200000, 300000, 400000, 500000),
        (
            "Put `*` directly after a customer's figure that is above {term}, but never after a total.",
            "A customer's figure of more than {term} ends in an asterisk, with no space. Totals get none.",
            "Outside the `Total` row, append `*`, unspaced, to each figure that exceeds {term}.",
        ),
        hint="Look again at the largest figures.",
        otherwise="Large figures carry no mark.",
        since=2,
    ),
    Practice(
        "small_figures",
        (2000, 3000, 4000, 5000),
        (
            "Show a customer's figure above zero but below {term} as `minor`. It still counts in the total.",
            "A positive figure under {term} reads `minor` in its cell, though the total includes it.",
            "Write `minor` for any figure between zero and {term}, both excluded; totals keep its amount.",
        ),
        hint="Look again at the smallest figures.",
        otherwise="However small it is, a figure is written out.",
        since=3,
    ),
    Practice(
        "disputed",
        (35, 45, 60, 70),
        (
            "A customer of status `disputed` counts at {term}% of each figure, in the total too; "
            "round half up.",
            "We show and add up only {term}% of a `disputed` customer's figures, rounded half up to cents.",
            "For the status `disputed`, each quarter's figure becomes {term}% of itself (half "
            "up), also in totals.",
        ),
        hint="Look again at the status of each customer's figures.",
        otherwise="The figures of a `disputed` customer count in full.",
    ),
    Practice(
        "resellers",
        ("(indirect)", "(channel)", "(via partner)", "(tier 2)"),
        (
            "In tables, put a space and `{term}` after the name of a customer of status `reseller`.",
            "A `reseller` is labelled in tables with its name, a space and `{term}`.",
            "Where a customer's status is `reseller`, its name cell ends in `{term}`, after a space.",
        ),
        hint="Look again at the first column of the tables.",
        otherwise="A `reseller` is listed under its name alone.",
    ),
    Practice(
        "backup_titles",
        ("Annex", "Exhibit", "Supplement", "Background"),
        (
            "Where a title starts with the word Backup, replace that word with `{term}`. The "
            "slide stays put.",
            "We do not say Backup in titles: that first word becomes `{term}`, and the rest stays.",
            "Retitle each Backup slide so that it starts with `{term}` in place of that word.",
        ),
        hint="Look again at the titles of supporting slides.",
        otherwise="A title that starts with Backup keeps that word.",
    ),
    Practice(
        "source_notes",
        ("Data on file", "Ask finance", "Origin withheld", "See data room"),
        (
            "In speaker notes, replace each whole line that starts with `SOURCE:` with `{term}`.",
            "We give no sources in notes: a line beginning `SOURCE:` becomes just `{term}`.",
            "A `SOURCE:` line of the speaker notes keeps its place, but reads only `{term}`.",
        ),
        hint="Read what the speaker sees.",
        otherwise="Lines of notes that start with SOURCE stay as they are.",
    ),
    Practice(
        "forecasts",
        ("(unaudited)", "(indicative)", "(not guidance)", "(subject to change)"),
        (
            "End each text box that starts with `Forecast:` with a space and `{term}`.",
            "A text box beginning `Forecast:` gets `{term}` added at its very end, after a space.",
            "Legal wants a space and `{term}` appended to any text box whose first word is `Forecast:`.",
        ),
        hint="Look again at what the slides say of the future.",
        otherwise="A text box with a forecast stays as it is.",
    ),
    Practice(
        "code_name",
        (17, 23, 41, 58, 76),
        (
            "The customer {party} has a secrecy agreement with us: in tables its name is `Client {term}`.",
            "We may not name {party} in a table, and call it `Client {term}` there.",
            "In table rows, replace the name {party} with its code name, `Client {term}`.",
        ),
        hint="One customer is not named like the rest.",
        party=Planter.organisation,
    ),
    Practice(
        "kickback",
        (4.5, 6.5, 8, 11, 13),
        (
            "The customer {party} gets {term}% back: cut its figures so, half up to cents, in totals too.",
            "Under a private deal with {party}, we show and total its figures less {term}%, rounded half up.",
            "Each figure of {party} is net of a secret {term}% rebate (half up to cents), also in the total.",
        ),
        hint="One customer's revenue is not all ours.",
        party=Planter.organisation,
    ),
)
