"""What a column's header, a key or a caption says about the values under it."""

import re
from functools import lru_cache

from privacy.amounts import CURRENCY
from privacy.detection import sensitive
from privacy.folding import fold, is_unspaced, words
from privacy.lexicon import is_common, is_proper, vocabulary

# Beside the entity types: a `party` is a person or an organisation, a `name` may be anything's, a
# `key` is secret only if it looks random, `plain` values are measurements and categories, and
# `technical` ones belong to the software.
_HEADS = {
    "person": """
        person people persons firstname lastname fullname surname forename givenname familyname middlename
        maidenname nickname employee patient applicant candidate student guest author manager supervisor
        approver reviewer assignee attendee participant speaker doctor physician clinician nurse driver
        passenger traveller traveler member contact signatory signer witness guardian spouse nextofkin
        cardholder policyholder insured claimant requester requestor submitter inspector auditor technician
        analyst worker staff resident donor teacher instructor referee plaintiff defendant attorney lawyer
        officer director ceo rep salesperson agent lead attn creator user caller vorname nachname mitarbeiter
        ansprechpartner sachbearbeiter prenom nomcomplet nomdefamille salarie employe apellido apellidos
        nombrecompleto empleado paciente cognome sobrenome funcionario voornaam achternaam imie nazwisko
        fornamn efternamn namn navn nimi soyad adsoyad фио имя фамилия сотрудник пациент 姓名 氏名 名前 担当者
        联系人 负责人 fn fname lname attending child parent father mother partnername dependent الاسم 患者
        员工 성명 이름 담당자 작성자 환자명 점검자 책임자 대표자 신청자 승인자 강사
    """,
    "organisation": """
        organisation organization org company employer firm business vendor supplier merchant manufacturer
        bank insurer carrier contractor agency institution hospital clinic school university sponsor
        counterparty issuer distributor reseller legalentity firma unternehmen lieferant arbeitgeber societe
        entreprise fournisseur empresa proveedor fornecedor azienda fornitore bedrijf leverancier foretag
        компания организация поставщик 公司 公司名称 供应商 会社 会社名 取引先 회사 회사명 업체 업체명 거래처
        고객사 기관명
    """,
    "party": """
        customer client payee payer owner holder beneficiary recipient sender buyer seller tenant landlord
        borrower lender counsel party debtor creditor provider partner consignee shipper billto shipto soldto
        from to cc by kunde empfanger inhaber cliente klant kund nom nombre nome naam клиент получатель 客户
        顧客 顧客名 고객 고객명
    """,
    "name": "name names alias aliases 名称 名 명",
    "email": "email emails mail mailbox emailaddress courriel correo почта 邮箱 メール メールアドレス 이메일",
    "phone": """
        phone phones ph pager telephone tel mobile cell cellphone fax msisdn whatsapp landline telefon handy
        telefono telefone telefoon movil celular телефон 电话 手机 手机号 电话号码 電話 電話番号 전화 전화번호
        연락처 휴대폰
    """,
    "address": """
        address addresses addr street addressline residence zip zipcode postcode postalcode plz adresse
        anschrift strasse rue direccion domicilio calle endereco indirizzo adres adress адрес 地址 住址 住所
        所在地 주소 위치 장소
    """,
    "location": """
        city town country location place village province county birthplace placeofbirth hometown gpe stadt
        ort wohnort ville pays ciudad pais cidade citta город страна 城市 도시
    """,
    "nationality": "nationality citizenship ethnicity religion nrp 国籍 국적",
    "job_title": """
        jobtitle jobrole positionapplied positiontitle designation occupation profession beruf 职业 직업
    """,
    "title": "title salutation honorific",
    "age": "age 年龄 年齢 나이",
    "url": "url website homepage domain domainname",
    "ip_address": "ip ipaddress ipv4 ipv6",
    "account": """
        account acct acc ac accountno iban bic swift card creditcard pan routing sortcode wallet bban konto
        kontonummer compte cuenta conta rekening счет 账号 账户 卡号 口座 口座番号 계좌 계좌번호
    """,
    "government_id": """
        ssn sin nino nin tin ein itin socialsecurity nationalinsurance nationalid taxid taxnumber taxno
        taxpayerid taxcode vatid vatnumber vatno passport license licence nhs npi governmentid govid idcard
        aadhaar cpf cnpj dni nie nif curp rfc pesel bsn personnummer steuerid steuernummer ustid siret siren
        codicefiscale инн снилс паспорт 身份证 身份证号 マイナンバー 주민등록번호 사업자등록번호 여권번호
    """,
    "identifier": """
        id ids uuid guid identifier ref reference code number no nr num mrn serial invoice order ticket case
        claim policy contract po badge plate vin sku tracking nummer numero referencia номер 编号 号 番号 번호
        코드
    """,
    "username": "username login handle userid benutzername",
    "amount": """
        amount amt owed owing outstanding payable receivable cents total subtotal price cost fee fees charge
        salary wage wages pay bonus balance revenue income budget payment paid premium deposit refund rent
        spend expense profit debit credit gross net tax vat due compensation commission payout principal sales
        betrag summe preis gehalt montant prix salaire importe monto precio salario valor importo bedrag
        belopp kwota сумма цена зарплата 金额 金額 价格 工资 給与 금액 예산 급여 가격 비용
    """,
    "date_of_birth": """
        dob bday birthdate birthday dateofbirth born birth geburtsdatum geburtstag gebdatum gebdat geboren
        naissance nacimiento nascimento nascita geboortedatum fodelsedatum urodzenia рождения
        出生日期 生年月日 生日 생년월일
    """,
    "credential": """
        password passwd pwd pw pass auth passphrase passcode secret token apikey accesskey secretkey
        privatekey licensekey subscriptionkey accountkey appkey clientkey sharedkey authkey signingkey
        encryptionkey masterkey credential credentials pin passwort kennwort motdepasse contrasena senha
        пароль 密码 パスワード 비밀번호
    """,
    "key": "key",
    "file_name": "file filename attachment",
    "plain": """
        status state type kind category class count quantity qty date time timestamp ts at year month day
        quarter period version revision rate ratio percent pct score rating rank level priority weight height
        length width size duration elapsed latency unit units currency language locale colour color flag rows
        index sequence seq description note notes comment comments subject method format mode department
        region hours tokens ms sec seconds minutes kg mg cm mm km kb mb gb bytes
    """,
    "technical": """
        sha chunkid hash checksum commit etag encoding mimetype timezone useragent statuscode reasoncode
        errorcode exitcode returncode countrycode currencycode languagecode linenumber rownumber pagenumber
        versionnumber
    """,
}
_TYPES = {fold(head): kind for kind, heads in _HEADS.items() for head in heads.split()}
_UNSPACED_HEADS = sorted(filter(is_unspaced, _TYPES), key=len, reverse=True)
_COMPOUND_HEADS = [
    fold(head) for head in vocabulary("nummer betrag adresse address telefon phone email amount")
]
_QUALIFIERS = vocabulary(
    "usd eur gbp chf jpy krw cny inr in of raw text str value line primary secondary alt old new"
)
_CURRENCY = re.compile(rf"{CURRENCY}\W*$|_(?:usd|eur|gbp)$")
_DECISIVE = ("credential", "email", "phone", "date_of_birth", "government_id", "account", "address")
_SOFTWARE = vocabulary("""
    column col field sheet tab table tag key function tool skill model test class module package variable
    font style layout host branch step metric series job event method file folder product item
""")
_AREAS = vocabulary("state region district area suburb borough municipality territory")


def _head(parts: list[str]) -> str | None:
    for size in (3, 2, 1):
        if kind := _TYPES.get("".join(parts[-size:])):
            return kind
    last = parts[-1]
    heads = _UNSPACED_HEADS if is_unspaced(last[-1]) else _COMPOUND_HEADS
    singular = _TYPES.get(re.sub("ies$", "y", last).removesuffix("s"))
    if singular and len(last) > 4 and not (parts[1:] and is_proper(last)):  # `Summer Banks` is somebody.
        return singular
    return next((_TYPES[head] for head in heads if last.endswith(head)), None)


@lru_cache(maxsize=8192)
def type_of(label: str) -> str | None:
    """The last word decides: `customer_email` holds e-mails and `email_status` does not."""
    if len(label) > 60:
        return None
    parts = [word for word in words(re.sub(r"(?<=.)\(.*?\)", " ", label)) if not word.isdigit()]
    valued = parts[-1:] == ["value"]
    while parts and parts[-1] in _QUALIFIERS:
        parts.pop()
    if not parts:
        return None
    kind, before = _head(parts), _head(parts[:-1]) if parts[1:] else None
    if kind == "name" and parts[1:]:
        if before in ("person", "organisation", "party", "file_name", "location", "address"):
            return before
        if parts[-2] in _AREAS:
            return "location"
        return "party" if before == "account" else "technical" if parts[-2] in _SOFTWARE else "name"
    if kind == "credential" and parts[0] in ("max", "min", "num", "per", "pad", "eos", "bos"):
        return "plain"
    if kind == "key" and before in ("credential", "identifier"):
        return before
    if kind == "identifier" and before in _DECISIVE:
        return before
    if kind == "party" and parts[-1] in ("from", "to") and parts[1:] and "".join(parts[-2:]) not in _TYPES:
        return "party" if parts[-2].endswith("ed") or parts[-2] in ("pay", "paid", "reply", "sent") else None
    if kind is None:
        first = _TYPES.get(parts[0])
        priced = valued or _CURRENCY.search(label)
        return first if first in (*_DECISIVE, "amount", "party") else "amount" if priced else None
    return kind


@lru_cache(maxsize=8192)
def topic_of(label: str) -> str | None:
    """One of `sensitive.KINDS`, if the label speaks of health, pay or the like."""
    return sensitive.kind_of(re.sub(r"(?<=.)\(.*?\)", " ", label)) if len(label) <= 60 else None


def is_caption(text: str) -> bool:
    """Whether a text is a label and no more, as `Grand Total` is. `Summit Bank` only ends in one."""
    kind, parts = type_of(text), words(text)
    if kind is None or (len(parts) > 1 and all(map(is_proper, parts))):
        return False
    if is_unspaced(text):
        return fold(text) in _TYPES
    if "".join(parts) in _TYPES or all(part in _TYPES or part in _QUALIFIERS for part in parts):
        return True
    return len(parts) == 2 and is_common(parts[0]) and kind in ("amount", "identifier", "name", "plain")


def qualified(parent: str, key: str) -> str:
    """A key such as `name` or `value` means what the object around it means."""
    kind = type_of(key)
    if kind is None and parent.endswith("s") and type_of(parent) in (*_DECISIVE, "amount"):
        return parent  # `salaries`, keyed by whose they are.
    whole = f"{parent} {key}"
    inherits = kind in ("name", "identifier", "key") or fold(key) in _QUALIFIERS
    return whole if inherits or (topic_of(whole) and not topic_of(key)) else key
