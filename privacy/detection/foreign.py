"""Capitalised words that are only ordinary ones of the language around them."""

import re
import runpy
from functools import cache
from importlib.metadata import distribution

from privacy import lexicon

_LANGUAGES = ("de", "nl", "fr", "es", "pt", "it", "sv", "da", "pl")
_AROUND = 250
_ENGLISH = re.compile(r" (?:the|and|with|that|from|this|you|will|have) ")
_ARTICLE = (
    r"(?:[Dd](?:er|ie|as|en|em|es)|(?:[Kk]?[Ee]in|[Uu]nser|[MmSs]ein|[Ii]hr|[Dd]ies|[Jj]ed)(?:e[mnrs]?)?"
    r"|zu[mr]|[iIaA]m|vom|beim)"
)
# In these languages a person's name takes no article.
_AFTER_ARTICLE = {
    "de": re.compile(rf"\b{_ARTICLE} (?:[a-zäöüß]+e[mnrs]? )?\Z"),
    "es": re.compile(r"\b(?i:el|los|las|una?|nuestr[oa]s?) \Z"),
    "fr": re.compile(r"\b(?i:les?|des|une?|notre|votre|nos|vos) \Z"),
    "nl": re.compile(r"\b(?i:het|een|onze) \Z"),
}
_GERMAN_WORD = re.compile(
    r"\w{4,}(?:ung|heit|keit|schaft|tion|tät|nis)(?:en|se)?|\w{3,}(?:ig|lich|isch|bar|ell|end|iert|st)e[mnrs]?"
)
_SALUTATIONS = lexicon.vocabulary("""
    liebe lieber sehr herzlichen freundliche beste guten schöne bonjour cher chère bien merci hola estimado
    estimada saludos buenos buenas olá prezado prezada gentile cordiali distinti geachte vriendelijke hej
""")


@cache
def function_words(language: str) -> frozenset[str]:
    # spaCy's lists are run as files, since importing a language builds its whole tokeniser.
    path = distribution("spacy").locate_file(f"spacy/lang/{language}/stop_words.py")
    return frozenset(runpy.run_path(str(path))["STOP_WORDS"])


@cache
def _not_english() -> set[str]:
    every = (word for code in _LANGUAGES for word in function_words(code))
    return {word for word in every if len(word) > 1 and word.isalpha() and not lexicon.is_common(word)}


def language_at(text: str, at: int) -> str | None:
    """The language around a place in a text, by its function words. None for English and for no prose."""
    start, end = max(0, at - _AROUND), at + _AROUND
    if _ENGLISH.search(text, start, end):
        return None
    own = {*text[start:end].replace(",", " ").replace(".", " ").split()} & _not_english()
    count, code = max((len(own & function_words(code)), code) for code in _LANGUAGES)
    return code if count >= 2 else None


def is_german_noun(word: str) -> bool:
    return len(word) > 7 and bool(_GERMAN_WORD.fullmatch(word)) and not lexicon.is_proper(word)


def is_word(language: str, text: str, start: int, end: int) -> bool:
    """Whether `text[start:end]` is a word of that language. German capitalises every noun."""
    word = text[start:end]
    if lexicon.is_proper(word) and not lexicon.is_common(word):
        return False
    if word.lower() in function_words(language) or word.lower() in _SALUTATIONS:
        return True
    article = _AFTER_ARTICLE.get(language)
    after_article = article and article.search(text, max(0, start - 40), start)
    return bool(after_article or (language == "de" and is_german_noun(word)))
