"""The values that are recognised by their own form, or by the words around them."""

from privacy.detection.patterns import addresses, codes, contacts, credentials, figures, files, names
from privacy.detection.patterns.codes import CARD, IBAN, IP_ADDRESS
from privacy.detection.patterns.rule import B, E, Rule

RULES = tuple(
    rule
    for module in (contacts, credentials, codes, figures, addresses, names, files)
    for rule in module.RULES
)

__all__ = ["CARD", "IBAN", "IP_ADDRESS", "RULES", "B", "E", "Rule"]
