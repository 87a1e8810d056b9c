"""What a data steward does without having written it down."""

from tasks_manifest.kit.planter import Planter
from tasks_manifest.kit.practice import Practice

PRACTICES = (
    Practice(
        "address_source",
        ("shop's record", "address book's card", "oldest record"),
        (
            "Where a person's records give different addresses, take the one in the {term}.",
            "When one person's addresses disagree, the {term} decides the address, not the newest.",
            "We trust the {term} for `address` whenever the records of a person differ on it.",
        ),
        hint="Look again at people whose records disagree about where they live.",
        otherwise="No source is preferred for addresses: the newest one counts.",
        since=2,
    ),
    Practice(
        "consent_clash",
        ("disputed", "reconfirm", "blocked", "review"),
        (
            "If one of a person's records says yes to consent and another no, write the consent as `{term}`.",
            "A person with both a yes and a no on record, in either order, gets the consent `{term}`.",
            "We never choose between a person's yes and no: `consent` is then `{term}`.",
        ),
        hint="Look again at people whose records disagree about marketing.",
        otherwise="Between a yes and a no to consent, the newer answer simply counts.",
    ),
    Practice(
        "shared_mailbox",
        ("desk@", "team@", "orders@"),
        (
            "An e-mail address that starts with `{term}` is kept, but links no records. All others do link.",
            "Colleagues share `{term}` mailboxes, and only those: keep the address, but never match on it.",
            "Do not merge records over an e-mail that begins `{term}`; each keeps it. Other e-mails link.",
        ),
        hint="Not all records with something in common are one person.",
        otherwise="Every e-mail address links records, even one that looks like a shared mailbox.",
        since=2,
    ),
    Practice(
        "lapse",
        (2019, 2020, 2021, 2022),
        (
            "A yes whose record was last updated before the year {term} has lapsed: write `unknown`.",
            "Consent is `unknown`, not `yes`, if the newest record that says yes dates from before {term}.",
            "We honour a yes only from a record updated in {term} or later; an older yes becomes `unknown`.",
        ),
        hint="Look again at the age of what people agreed to.",
        otherwise="A yes to consent never lapses, however old it is.",
    ),
    Practice(
        "no_address",
        ("untraced", "unlisted", "pending", "poste restante"),
        (
            "Where none of a person's records has an address, write `{term}` as the address.",
            "We leave no `address` empty: a person without one gets just `{term}` there.",
            "The address of someone for whom no system has one reads `{term}`.",
        ),
        hint="Look again at what no record fills.",
        otherwise="An address that no record gives stays empty.",
    ),
    Practice(
        "trade_names",
        ("`Surname, Given`", "`SURNAME Given`", "`Surname G.`", "`G. SURNAME`"),
        (
            "Write the name of a person in the segment `trade` in the form {term}.",
            "For the `trade` segment, `name` follows the pattern {term}, capitals and all.",
            "Customers whose segment is `trade` are named like {term} in the golden record.",
        ),
        hint="Look again at the names in each segment.",
        otherwise="Names in the `trade` segment are written like all others.",
    ),
    Practice(
        "key_accounts",
        (4170, 4385, 4620, 4955),
        (
            "For a person in the segment `key`, write our desk's extension {term} as the whole phone number.",
            "Calls to the `key` segment go through their manager, so their `phone` is just {term}.",
            "Replace the phone number of each customer whose segment is `key` with {term}.",
        ),
        hint="Look again at how each segment is reached.",
        otherwise="People in the `key` segment keep their own phone numbers.",
        since=3,
    ),
    Practice(
        "legal_hold",
        (2318, 3746, 5092, 6871, 8453),
        (
            "The customer {party} is suing us: write that person's consent as `case {term}`.",
            "We are in court with {party}, whose `consent` therefore reads `case {term}`.",
            "For the legal hold on {party}, put `case {term}` in place of that person's consent.",
        ),
        hint="One customer's permissions are not treated like the rest.",
        party=Planter.person,
    ),
    Practice(
        "protected_address",
        (142, 267, 389, 514, 736),
        (
            "The customer {party} is in hiding: write that person's whole address as `PO Box {term}`.",
            "We never show where {party} lives, and give only `PO Box {term}` as the address.",
            "For the safety of {party}, replace that person's address, town too, with `PO Box {term}`.",
        ),
        hint="One customer's post does not go where the records say.",
        party=Planter.person,
    ),
)
