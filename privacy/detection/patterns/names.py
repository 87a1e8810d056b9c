"""People and organisations in running text."""

from privacy.detection import names
from privacy.detection.names import END, RUN, START, WORD
from privacy.detection.patterns.rule import Rule
from privacy.lexicon import PARTICLES
from privacy.matching.forms import HONORIFIC, LEGAL_FORM

_GREETING = (
    rf"{HONORIFIC}\.?|Dear|Hi|Hello|[Nn]ame is|named|I am|I'm|[Ss]igned by|said|says|[Tt]hanks,?"
    r"|[Rr]egards,\s?|[Ss]incerely,\s?"
)
_FORM = rf" (?:{LEGAL_FORM}|(?:&|and) (?:Sons|Co\.?|Partners|Associates))"
_PARTICLE = "|".join(sorted(PARTICLES))
_TWO_CAPITALS = rf"\p{{Lu}}[\pL\pM-]*\.?[ _\xa0](?:(?:{_PARTICLE}) ){{0,2}}\p{{Lu}}"
_TITLES = "님|씨|과장|부장|대리|팀장|차장"
_SUFFIXES = "様|さん|先生|女士"

RULES = (
    Rule(
        id="firm-legal-form",
        description="Capitalised words before a legal form.",
        type="organisation",
        pattern=rf"{_FORM}(?![\w-])",
        score=0.75,
        needs=_FORM,
        locate=names.firm,
        reach=60,
        finds=("Invoice from ⟦Halvorsen Logistics GmbH⟧",),
        ignores=("Column AB",),
    ),
    Rule(
        id="firm-business-word",
        description="A name before a word such as `Logistics` or `Bank`.",
        type="organisation",
        pattern=RUN,
        score=0.6,
        needs=rf"[ _\xa0](?:{'|'.join(sorted(names.BUSINESS_WORDS))})",
        locate=names.business,
        reach=90,
        finds=("we met ⟦Asteron Commerce⟧",),
        ignores=("Price Distribution", "Australian Capital Territory"),
    ),
    Rule(
        id="firm-employer",
        description="Whom somebody works for.",
        type="organisation",
        pattern=rf"\b(?:work(?:s|ed|ing)? (?:for|at)|employed (?:by|at)) "
        rf"(?P<value>{WORD}(?: {WORD}){{0,3}}){END}",
        score=0.46,
        check=names.is_employer,
        needs=r"(?:work(?:s|ed|ing)?|employed) (?:for|at|by) \p{Lu}",
        finds=("she works at ⟦Halvorsen⟧",),
        ignores=("it works for Excel",),
    ),
    Rule(
        id="firm-unspaced",
        description="A Korean, Japanese, Chinese or Russian firm with its legal form.",
        type="organisation",
        pattern=r"(?:주식회사 ?|\(주\)|㈜)[가-힣]{2,12}|[가-힣]{2,12} ?(?:주식회사|\(주\))|"
        r"(?:株式|有限|合同)会社[\p{Han}\p{Katakana}ー]{2,12}"
        r"|[\p{Han}\p{Katakana}ー]{2,12}(?:株式会社|有限公司)|(?:ООО|ОАО|ЗАО|ПАО) [«\"][^»\"\n]{2,40}[»\"]",
        score=0.75,
        needs=r"주식회사|\(주\)|㈜|会社|公司|[ОА]О ",
        finds=("⟦주식회사 한빛물류⟧", "⟦ООО «Ромашка»⟧"),
        ignores=("会社の方針",),
    ),
    Rule(
        id="name",
        description="Two or more capitalised words that are not ordinary, nor a method, program or place.",
        type="person",
        pattern=RUN,
        score=0.55,
        needs=_TWO_CAPITALS,
        locate=names.people,
        reach=90,
        finds=(
            "out_⟦Marta_Okafor⟧.csv",
            "Gestern hat die Kollegin ⟦Wiebke Sommer⟧ um eine Versetzung gebeten, weil sie umzieht.",
        ),
        ignores=(
            "We integrated with Runge Kutta on Apache Spark in Western Australia.",
            "apply the Okonkwo Lindqvist test",
            "Offene Rechnungen prüfen wir jeden Montag. Bei Fragen hilft die Abteilung Einkauf.",
            "Mañana enviamos las Facturas Pendientes para que usted pueda pagar.",
            "Les Factures sont dans le dossier et nous les envoyons.",
        ),
    ),
    Rule(
        id="name-in-context",
        description="A name that is partly an ordinary word, where the words around it speak of a person.",
        type="person",
        pattern=rf"{START}(?<!\p{{Lu}}\w* )({WORD}) ({WORD}){END}(?! \p{{Lu}})",
        score=0.5,
        needs=r"\p{Lu}[\pL\pM'’-]* \p{Lu}",
        locate=names.half_ordinary,
        reach=60,
        finds=("please call ⟦Tilde Forsman⟧", "⟦Tilde Forsman⟧ has tilde.forsman@example.com"),
        ignores=("about the Pearson Correlation",),
    ),
    Rule(
        id="name-after-greeting",
        description="One name after a title, a greeting or a word such as `said`.",
        type="person",
        pattern=rf"\b(?:{_GREETING})\s(?!{HONORIFIC}\b)(?P<value>{WORD}){END}(?! \p{{Lu}})",
        score=0.45,
        check=names.is_lone_name,
        needs=rf"(?:{_GREETING})\s\p{{Lu}}",
        reach=60,
        finds=("Dear ⟦Ottilie⟧,",),
        ignores=("Dear Customer,",),
    ),
    Rule(
        id="name-introduced",
        description="A name in lower case after `my name is`.",
        type="person",
        pattern=r"\b(?:[Mm]y|[Hh]is|[Hh]er) (?:\w+ )?name is (\p{Ll}+(?: \p{Ll}+){0,2})",
        score=0.45,
        needs="name is ",
        locate=names.introduced,
        finds=("my name is ⟦marta okafor⟧ and I",),
        ignores=("my name is missing",),
    ),
    Rule(
        id="name-inverted",
        description="A quoted family name, a comma and a given name.",
        type="person",
        pattern=rf"\"({WORD}), ({WORD})(?: \p{{Lu}}\.?)?\"",
        score=0.55,
        needs=r"\"\p{Lu}[^\s,]*, \p{Lu}",
        locate=names.two_words,
        finds=('7,"⟦Okafor, Marta⟧",open',),
        ignores=('"Yes, Please"', '"Chicago, Illinois"'),
    ),
    Rule(
        id="name-wrapped",
        description="A name that a line break divides in mid-sentence.",
        type="person",
        pattern=rf"(?=\p{{Lu}})(?<=[\p{{Ll}},] )({WORD}) ?\n({WORD})(?=[,.]| \p{{Ll}})",
        score=0.47,
        needs=r"[\pL\pM] ?\n\p{Lu}",
        locate=names.two_words,
        finds=("her husband, ⟦Arthur\nWhitcombe⟧, died",),
        ignores=("see the Summary\nTotals, then",),
    ),
    Rule(
        id="name-unspaced",
        description="A Korean, Japanese or Chinese name before a title.",
        type="person",
        pattern=rf"(?<![가-힣])(?P<value>[{names.KOREAN_FAMILIES}][가-힣]{{2}}) ?(?:{_TITLES})"
        rf"|(?<!\p{{Han}})(?P<value>\p{{Han}}{{2}}[ \u3000]?\p{{Han}}{{0,3}})(?:{_SUFFIXES})",
        score=0.55,
        needs=f"{_TITLES}|{_SUFFIXES}",
        finds=("⟦김민준⟧ 과장", "⟦山田太郎⟧様"),
        ignores=("お客様",),
    ),
)
