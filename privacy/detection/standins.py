"""The stock values that templates and manuals use in place of somebody's."""

import re

from privacy.folding import fold
from privacy.lexicon import is_eponym, vocabulary

_NOBODIES = vocabulary("""
    johndoe janedoe doejohn doejane jdoe johnqpublic janeroe richardroe joebloggs fredbloggs maxmustermann
    erikamustermann testuser testname testperson testcustomer sampleuser samplecustomer demouser exampleuser
    dummyuser firstnamelastname firstlast yourname fullname foobar loremipsum yourcompany companyname
    examplecompany examplecorp exampleinc exampleltd samplecompany testcompany mustergmbh musterfirma
    musterfirmagmbh 123mainst 123mainstreet anytown musterstadt musterstrasse1
""")
_MAILBOXES = vocabulary(
    "user username name email mail you your yourname youremail me someone test foo bar example"
)
_EXAMPLE_HOST = re.compile(
    r"(?:https?://)?(?:(?:www|api)\.)?(?:example|(?:your|my)-?(?:domain|company|site)|domain|company)\.(?:com|org|net)"
    r"(?:/(?:api|v\d|/)*)?"
)
_TEXTBOOK_IPS = vocabulary(
    "10.0.0.0 10.0.0.1 10.0.0.2 192.168.0.0 192.168.0.1 192.168.1.0 192.168.1.1 172.16.0.0 8.8.8.8 1.1.1.1"
)
_FICTIONAL_PHONE = re.compile(r"\d{0,4}555(?:01\d\d|1234|5555)|\d?(?:555)?1234567(?:890)?")
_NOBODY = re.compile(r"(?:ohn|ane)[ ._]?[Dd]oe|[Mm]ustermann|[Bb]loggs|[Tt]est [Uu]ser")

_NAMES = frozenset({"person", "name", "organisation", "address", "username"})
TYPES = _NAMES | {"email", "phone", "url", "ip_address"}


def is_stand_in(kind: str, value: str, text: str, at: int) -> bool:
    """`at` is where the value stands in its document's text."""
    if kind in _NAMES:
        return (key := fold(value)) in _NOBODIES or is_eponym(key)
    if kind == "email":
        local, _, host = value.lower().partition("@")
        return bool(_EXAMPLE_HOST.fullmatch(host)) and (fold(local) in _NOBODIES or fold(local) in _MAILBOXES)
    if kind == "phone":
        if len(set(digits := fold(value))) == 1:
            return True
        # Test data gives fictional numbers to everybody, so one is a stand-in only beside a stock name.
        return bool(_FICTIONAL_PHONE.fullmatch(digits) and _NOBODY.search(text, max(0, at - 120), at + 120))
    if kind == "url":
        return bool(_EXAMPLE_HOST.fullmatch(value))
    return kind == "ip_address" and value in _TEXTBOOK_IPS
