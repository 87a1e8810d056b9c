"""File names, home folders and internal hosts."""

import re

from privacy.detection import shapes
from privacy.detection.patterns.rule import Rule

_DOCUMENT = (
    r"\.(?:csv|tsv|xlsx?|xlsm|ods|docx?|odt|pptx?|pdf|eml|msg|jsonl?|xml|txt|hwpx?|zip|png|jpe?g|sqlite"
    r"|db|parquet)"
)
_INTERNAL = r"\.(?:internal|intranet|corp|local|lan)"

RULES = (
    Rule(
        id="file-name",
        description="A document's name that holds an unusual word or a long number.",
        type="file_name",
        pattern=rf"(?<![\w.-])\w[\w-]{{2,100}}+(?:\.[\w-]+)*?{_DOCUMENT}\b(?!\()",
        score=0.3,
        check=lambda value: value.count(".") == 1 and shapes.is_private_file(value),
        needs=_DOCUMENT,
        finds=("ls: orders.csv ⟦okonkwo_payroll.xlsx⟧",),
        ignores=("payroll_2024.csv",),
    ),
    Rule(
        id="file-name-quoted",
        description="Such a name with spaces in it, between quotes.",
        type="file_name",
        pattern=rf"[\"'`“/](?P<value>\p{{Lu}}[\w-]*+(?: [\w()-]++){{1,6}}{_DOCUMENT})[\"'`”]",
        score=0.31,
        check=shapes.is_private_file,
        needs=_DOCUMENT + "[\"'`”]",
        finds=('open "⟦Offer for Okonkwo.docx⟧"',),
        ignores=('open "Annual Report.docx"',),
    ),
    Rule(
        id="home-folder",
        description="The user name in the path of a home folder.",
        type="username",
        pattern=r"(?:(?<![\w.])/home/|/Users/|\\Users\\{1,2})(?P<value>[\w.-]*\w)",
        score=0.58,
        check=lambda value: shapes.typed("username", value),
        needs=r"/home/|Users[/\\]",
        finds=("cd /home/⟦dpetrakis⟧/work",),
        ignores=("ls /home/runner",),
    ),
    Rule(
        id="internal-host",
        description="A host name in a private zone.",
        type="url",
        pattern=r"(?<![\w.@/-])[a-z][a-z\d-]*+(?:\.[a-z\d-]+)*?\.(?:internal|intranet|corp|lan)\b"
        r"(?:\.[a-z\d-]+)*+",
        score=0.59,
        check=re.compile(r"[\d-]|\.(?:com|net|org|io)$").search,
        needs=_INTERNAL,
        finds=("ssh ⟦pg-01.corp.example.net⟧",),
        ignores=("import pandas.core.internal",),
    ),
    Rule(
        id="internal-url",
        description="A web address in a private zone.",
        type="url",
        pattern=rf"https?://(?!localhost|127\.)[\w-]+(?:\.[\w-]+)*{_INTERNAL}\b"
        r"(?:[:/][^\s\"'<>)]*)?(?<![.,])",
        score=0.6,
        needs=_INTERNAL,
        reach=2000,
        finds=("see ⟦https://wiki.acme.internal/payroll⟧.",),
        ignores=("http://localhost.local/",),
    ),
    Rule(
        id="connection-host",
        description="The host of a connection string, in a private zone.",
        type="url",
        pattern=r"://(?:(?<!https?://)|[^\s/@]{1,200}@)"
        rf"(?P<value>[\w-]+(?:\.[\w-]+)*{_INTERNAL})(?![\w-]|\.\w)",
        score=0.95,
        needs=_INTERNAL,
        finds=("redis://⟦cache.acme.lan⟧:6379",),
        ignores=("redis://localhost:6379",),
    ),
)
