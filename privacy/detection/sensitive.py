"""Health, pay and the like: values that have no form of their own, and that only their label gives away."""

import re
from collections.abc import Iterator, Sequence

from privacy import amounts, dates, lexicon
from privacy.folding import fold, is_unspaced, words

# `clinical` and `remark` are health and confidential notes in a record of a person, and harmless in one of a
# machine. A `detail` or an `event` identifies nobody alone.
_HEADS = {
    "health": """
        diagnosis diagnoses dx medication medications meds prescription prescriptions allergy allergies
        comorbidity comorbidities disability disabilities prognosis chiefcomplaint presentingcomplaint
        problemlist medicalhistory medicalcondition healthcondition chroniccondition healthstatus mentalhealth
        healthissue medicalnote clinicalnote healthnote hivstatus causeofdeath sickreason sickleavereason
        diagnose diagnosen medikament medikamente medikation allergie allergien erkrankung krankheit
        medicament medicaments maladie diagnostico medicamento medicamentos medicacion alergia alergias
        enfermedad diagnosi farmaci diagnos diagnoza диагноз аллергия 诊断 过敏史 用药 診断 診断名 病名 既往歴
        진단 진단명 병명
    """,
    "clinical": """
        condition conditions symptom symptoms treatment treatments therapy procedure procedures surgery drug
        drugs medicine rx disease illness disorder injury vaccine vaccination immunization immunisation icd
        labresult testresult reasonforvisit visitreason diagnostic befund therapie traitement tratamiento
    """,
    "pay": """
        salary salaries wage wages income bonus compensation remuneration pension severance earnings basepay
        grosspay netpay annualpay monthlypay hourlypay hourlyrate payrate stipend retainer settlement networth
        alimony gehalt jahresgehalt bruttogehalt lohn einkommen salaire salario sueldo stipendio salaris
        wynagrodzenie зарплата оклад 工资 薪资 給与 年収 급여 연봉
    """,
    "confidential": """
        confidential privileged criminal conviction convictions disciplinary misconduct grievance
        backgroundcheck terminationreason reasonfortermination reasonforleaving leavereason absencereason
        internalnote privatenote hrnote casenote sessionnote therapynote performancenote performancereview
        vertraulich vorstrafen
    """,
    "remark": """
        assessment evaluation appraisal offence offense offences offenses complaint allegation allegations
        managernote managercomment interviewnote interviewfeedback internalcomment
    """,
    "detail": """
        creditscore creditrating fico riskscore fraudscore performancerating performancescore bloodtype
        bloodgroup sexualorientation genderidentity race politicalaffiliation politicalparty unionmembership
        tradeunion maritalstatus immigrationstatus visastatus veteranstatus pregnancy last4 lastfour
    """,
}
_TYPES = {fold(head): kind for kind, heads in _HEADS.items() for head in heads.split()}
_EVENTS = lexicon.vocabulary("""
    visit admission admit admitted discharge discharged appointment diagnosis diagnosed surgery treatment
    death hire hired termination terminated resignation retirement marriage divorce arrest conviction filing
    hearing
""")
# These leave the sense of the word before them. `medication_count` and `salary_band` hold other things.
_ENDINGS = lexicon.vocabulary("""
    name names description desc text display label value list history notes note details detail summary code
    codes primary secondary current amount usd eur gbp annual monthly yearly gross net action actions record
    records result strategy info information comment comments digits real actual final main previous
""")
_NOTHING = re.compile(
    r"(?i)(?:none|no|not|nil|null|nan|n/?a|nkda|unknown|unspecified|tbd|keine?|aucune?|ningun[oa])(?:\b.{0,30})?"
    r"|yes|true|false|other|normal|healthy|stable|good|fair|poor|new|used|pending|various|all|string|text"
)
_CODE = re.compile(r"[{}=\\]|\w\(\)|^[<\[$]|[<>] ?\d+$|^[a-z]+(?:[._][a-z]+)+$")
_ITEM = re.compile(r" ?[;|\n] ?|, | / | \+ ")
_DOSE = re.compile(r",? \(?[\d.,/]+ ?(?:[mµu]?c?g|ml|mL|IU|units?|%)(?!\w).*| \(.*")
_ICD = re.compile(r"[A-Z]\d\d\.\w{1,4}")
_MARKING = re.compile(
    r"(?im)^[\W_]*(?:(?:strictly|highly|company|classification:) )?"
    r"(?:confidential|privileged|top secret|vertraulich"
    r"|confidentiel|confidencial|(?:for )?internal (?:use )?only|do not (?:distribute|share|forward)"
    r"|private (?:and|&) confidential)(?: (?:and|&) \w+)?[ *_\])]*(?:[:.—–-]|\r?$)"
)
_SENTENCE = re.compile(r"([^\W\d_](?:[^.!?\r\n\t|]|\.(?=\w)|\r?\n(?=[a-z]))*+)([.!?]?)")
_HEADING = 400

KINDS = frozenset({*_HEADS, "event"})
OF_ANYBODY = frozenset({"health", "pay", "confidential"})
"""The kinds whose label alone shows that the record is somebody's."""


def kind_of(label: str) -> str | None:
    parts = [word for word in words(label.replace("last4", "lastfour")) if not word.isdigit()]
    if not _EVENTS.isdisjoint(parts) and ("date" in parts or parts[-1] == "on"):
        return "event"
    while parts:
        for size in (3, 2, 1):
            key = "".join(parts[-size:])
            if kind := _TYPES.get(key) or (size > 1 and _TYPES.get(key.removesuffix("s"))):
                return kind
        if parts.pop() not in _ENDINGS:
            break
    return None


def _is_statement(value: str) -> bool:
    unusual = is_unspaced(value) or not lexicon.is_ordinary(value)
    return len(value.split()) >= 3 or (len(value) >= 12 and bool(unusual))


def _conditions(value: str) -> Iterator[str]:
    """A cell may list several, each with its dose."""
    yield value
    names = [_DOSE.sub("", item).strip() for item in _ITEM.split(value)]
    is_list = all(len(name.split()) < 4 for name in names)
    for name in names:
        telling = is_list or not lexicon.is_ordinary(name)
        if telling and len(name) > 4 and name != value and not _NOTHING.fullmatch(name):
            yield name


def typed(kind: str, value: str) -> Sequence[tuple[str, str]]:
    """The values and types that a cell holds under a label of that kind."""
    if kind == "pay":
        number = amounts.number_in(value)
        if number and amounts.is_telling(number, value):
            return [(value, "amount")]
        return [(value, "pay")] if number and max(amounts.readings(number), default=0) >= 1000 else []
    if kind == "event":
        return [(value, "date_of_event")] if len(value) <= 20 and dates.readings(value) else []
    if (
        len(value) > 2000
        or not (value[1:] or value.isdigit())
        or _NOTHING.fullmatch(value)
        or _CODE.search(value)
    ):
        return []
    if kind in ("health", "clinical") and (
        re.search(r"[^\W\d_]{3}", value) or _ICD.fullmatch(value) or is_unspaced(value)
    ):
        return [(item, "health") for item in _conditions(value)]
    if kind in ("confidential", "remark") and _is_statement(value):
        return [
            (value, "confidential"),
            *((s, "confidential") for s in sentences(value) if len(s) < len(value) - 1),
        ]
    return [(value.removesuffix(".0"), "detail")]


def sentences(text: str) -> Iterator[str]:
    """Those that are too long for two writers to arrive at by chance."""
    return (said for said, stop in _SENTENCE.findall(text) if stop and 8 <= len(said.split()) <= 120)


def is_marked_confidential(text: str) -> bool:
    """Whether a line of a document's heading or its foot says so."""
    return bool(_MARKING.search(text, 0, _HEADING) or _MARKING.search(text, max(0, len(text) - _HEADING)))
