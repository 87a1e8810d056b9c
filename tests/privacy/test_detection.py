import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from privacy import AuditError, Detector, Document, Entity, ScanFailed
from tests.support import ROOT, need

ROW = {"Hope Long": "person", "84210.55": "amount", "03/04/1988": "date_of_birth"}


def found(detector, text, public=()):
    return {entity.value: entity.type for entity in detector.inventory([Document("log", text)], public)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("payee: TOBIAS LINDQVIST", {"TOBIAS LINDQVIST": "person"}),
        ("Marta Okafor - mokafor@example.com", {"Marta Okafor": "person", "mokafor@example.com": "email"}),
        ("ana@acme.internal", {"ana@acme.internal": "email"}),
        ("out_Marta_Okafor_536-90-4399.csv", {"Marta_Okafor": "person", "536-90-4399": "government_id"}),
        (
            r'"SSN:\n536-90-4399\nana@example.com"',
            {"536-90-4399": "government_id", "ana@example.com": "email"},
        ),
        ("电话212-555-0147邮箱ana@example.com", {"212-555-0147": "phone", "ana@example.com": "email"}),
        (
            "Invoice from Halvorsen Logistics GmbH for $48,210.55",
            {"Halvorsen Logistics GmbH": "organisation", "$48,210.55": "amount"},
        ),
        ("ts=1700000456 elapsed 02.711273 rows 364596", {}),
        ('run clean.py then df.groupby("a").sum() and os.path.join', {}),
        ("\ud83d", {}),
        ('ws["B9"] = Workbook()  # JSON, UTF-8, ISO-8601, SHA256\nname = row["name"]; f(token=token)', {}),
        ('ALIASES = {"payee": "Vendor Name", "customer": "customer_name", "amount": "Total Due"}', {}),
        ("customer: [PERSON]\npassword: ${DB_PASSWORD}\nvendor: unknown", {}),
        ("wire it to DE89 3704 0044 0532 0130 00 today", {"DE89 3704 0044 0532 0130 00": "account"}),
        ("4111 1111 1111 1111 but not 4111 1111 1111 1112", {"4111 1111 1111 1111": "account"}),
        ("export DB_PASSWORD=hunter2!x", {"hunter2!x": "credential"}),
        ("psql postgres://app:s3cr3t-pw@db/main", {"s3cr3t-pw": "credential"}),
        (
            "mysql://app:s3cr3t-pw@db-3.acme.internal/x",
            {"s3cr3t-pw": "credential", "db-3.acme.internal": "url"},
        ),
        ("redis://cache.acme.lan:6379 redis://localhost:6379", {"cache.acme.lan": "url"}),
        ("Geb.-Datum: 03.07.1968", {"03.07.1968": "date_of_birth"}),
        ("she was born on 2 May 1971", {"2 May 1971": "date_of_birth"}),
        ("ship to Königstraße 12, 70173 Stuttgart.", {"Königstraße 12, 70173 Stuttgart": "address"}),
        ("rejected V-20931 and WO-6137", {"V-20931": "identifier", "WO-6137": "identifier"}),
        ("cd /home/dpetrakis/work; ls /home/runner", {"dpetrakis": "username"}),
        ("SMTP_PASS=sunflowerpower\nif token:\n  pass\nelse:", {"sunflowerpower": "credential"}),
        ("ssh pg-01.corp.example.net; import pandas.core.internal", {"pg-01.corp.example.net": "url"}),
        ("we offered €23.4M under POL-802497", {"€23.4M": "amount", "POL-802497": "identifier"}),
        ("please call Tilde Forsman about the Pearson Correlation", {"Tilde Forsman": "person"}),
        ("her husband, Arthur\nWhitcombe, died", {"Arthur\nWhitcombe": "person"}),
        ("ring 070-503 62 58", {"070-503 62 58": "phone"}),
        ("First name: Will\nLast name: Young", {"Will Young": "person"}),
        ("Account:\n44102299", {"44102299": "account"}),
        (
            "PID|83031626449|Evelia Lloret|1951-04-09",
            {"83031626449": "identifier", "Evelia Lloret": "person", "1951-04-09": "date_of_birth"},
        ),
        ("we moved from Azure Cosmosdb to Apache Trino", {}),
        ("name: VNET2\nkey: CYP2D6\ngroupId: org.slf4j", {}),
        (
            "name: NODE217\nkey: OPS-12\nid: VNET2",
            dict.fromkeys(["NODE217", "OPS-12", "VNET2"], "identifier"),
        ),
        ("ls: orders.csv okonkwo_payroll.xlsx", {"okonkwo_payroll.xlsx": "file_name"}),
    ],
)
def test_small_inputs(detector, text, expected):
    assert found(detector, text) == expected


@pytest.mark.parametrize(
    "pasted",
    [
        "name,salary,dob,rows\nHope Long,84210.55,03/04/1988,364596",
        "     1\tName;Salary;DOB\n     2\tHope Long;84210.55;03/04/1988",
        "1\tname,salary,dob\n2\tHope Long,84210.55,03/04/1988",
        "n\tname\tsalary\tdob\n1\tHope Long\t84210.55\t03/04/1988",
        "     name   salary        dob\nHope Long 84210.55 03/04/1988",
        "│ name │ salary │ dob │\n├─┼─┼─┤\n│ \x1b[1mHope Long\x1b[0m │ 84210.55 │ 03/04/1988 │",
        "INSERT INTO t (name, salary, dob) VALUES\n('Hope Long', 84210.55, '03/04/1988');",
        "<tr><th>name</th><th>salary</th><th>dob</th></tr>"
        "<tr><td>Hope Long</td><td>84210.55</td><td>03/04/1988</td></tr>",
        "name\tsalary\tdob\nHope Long\t84210.55\t03/04/1988",
        "| Name | Salary | DOB |\n|---|---|---|\n| Hope Long | 84210.55 | 03/04/1988 |",
        "        name    salary         dob\n0  Hope Long  84210.55  03/04/1988",
        "('name', 'salary', 'dob')\n('Hope Long', 84210.55, '03/04/1988')",
        '[{"name": "Hope Long", "salary": 84210.55, "birthDate": "03/04/1988", "no',
        "<row><Name>Hope Long</Name><Salary>84210.55</Salary><DOB>03/04/1988</DOB></row>",
        "**Mitarbeiter:** Hope Long\nGehalt: 84210.55\nGeburtsdatum: 03/04/1988",
        "| Employee | Hope Long |\n| Salary | 84210.55 |\n| Date of birth | 03/04/1988 |",
        r'{"stdout": "name,salary,dob\nHope Long,84210.55,03/04/1988\n"}',
    ],
)
def test_structure_pasted_into_a_tools_output_still_counts(detector, pasted):
    assert found(detector, f"$ show it\n{pasted}\n$ exit") == ROW


@pytest.mark.parametrize(
    "printed",
    [
        "('salary', 'dob')\n(Decimal('84210.55'), datetime.datetime(1988, 4, 3, 0, 0))",
        "{'salary': np.float64(84210.55), 'dob': datetime.date(1988, 4, 3)}",
    ],
)
def test_cells_printed_as_python_objects_are_read(detector, printed):
    assert found(detector, printed) == {"84210.55": "amount", "1988-04-03": "date_of_birth"}


def test_an_entity_says_where_and_how_it_was_found(detector):
    text = "first_name,last_name\nWill,Young\n\n\n" + "filler " * 5000 + "\nwrite to ana@acme.internal"
    name, mail = detector.inventory([Document("a.txt", "nothing"), Document("b.txt", text)])
    assert (name.source, name.offset, mail.offset) == ("b.txt", text.index("Young"), text.index("ana@"))
    assert name.rule != mail.rule and 0 < mail.confidence <= 1
    assert {mail} == {Entity("ana@acme.internal", "email")}


def test_an_outgoing_text_gives_its_credentials_alone(detector):
    text = 'Marta Okafor\nAPI_KEY = "mq7Zk2Vd9Rw4Hn8Tb3Lc"'
    assert [(key.value, key.offset) for key in detector.credentials(text)] == [("mq7Zk2Vd9Rw4Hn8Tb3Lc", 24)]


def test_a_cell_may_hold_several_codes(detector):
    text = "account\tstatus\n20-45-77 / 83920174\topen"
    assert found(detector, text) == {"20-45-77": "account", "83920174": "account"}


def test_a_column_with_an_opaque_header_is_typed_by_its_values(detector):
    text = "a\tb\nMarta Okafor\t1\nTobias Lindqvist\t2\nPriya Raghunathan\t3\nMadonna\t4"
    assert found(detector, text)["Madonna"] == "person"


def test_values_that_end_like_labels_are_still_values(detector):
    text = "name,company,role\nSarah Price,Summit Bank,Account Manager\nHope Long,Alpine Mobile,Driver"
    assert set(found(detector, text)) == {"Sarah Price", "Summit Bank", "Hope Long", "Alpine Mobile"}


def test_a_second_table_brings_its_own_header(detector):
    text = "name,salary,dob\nHope Long,84210.55,03/04/1988\naccount,quantity,status\n44102299,364596,open"
    assert found(detector, text) == ROW | {"44102299": "account"}


def test_a_data_dictionary_names_nobody(detector):
    assert found(detector, "Key,Name,Description\nFA,Folic Acid,in blood") == {}


def test_public_text_excuses_a_value_but_a_part_of_it_does_not(detector):
    text = "Marta Okafor and Tobias Lindqvist"
    assert found(detector, text, ["Ask MARTA OKAFOR or T. Lindqvist."]) == {"Tobias Lindqvist": "person"}


def test_no_value_is_lost_where_a_long_line_is_cut(detector):
    addresses = {f"user{n}@example.com" for n in range(4500)}
    assert set(found(detector, " ".join(sorted(addresses)))) == addresses


def test_threads_may_share_a_detector(detector):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: found(detector, f"see INV-10{n}"), range(10, 40)))
    assert results == [{f"INV-10{n}": "identifier"} for n in range(10, 40)]


def configured(tmp_path, text):
    (tmp_path / "audit.yaml").write_text(text)
    return Detector(config=tmp_path / "audit.yaml")


def test_users_add_recognisers_fields_and_lists(tmp_path):
    detector = configured(
        tmp_path,
        r"""
        recognisers: [{type: badge, pattern: 'b:(?P<value>\d{3})'}]
        fields: {diagnosis: condition, sku: ignore}
        deny: {project: [Blue Heron, 00417]}
        allow: [help@example.com]
        """,
    )
    text = "b:123 HELP@example.com\n\ndiagnosis,sku,n\nasthma,AB-1234,1"
    expected = {"123": "badge", "asthma": "condition", "Blue Heron": "project", "00417": "project"}
    assert found(detector, text, ["Blue Heron"]) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("alow: []", "alow"),
        ("recognisers: [{type: a, pattern: '('}]", "not a regular expression"),
        ("a: [", "line 1"),
        (r'allow: ["\UFFFFFFFF"]', "names no character"),
        pytest.param("allow: " + "[" * 1000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_configuration_names_its_fault(tmp_path, text, cause):
    with pytest.raises(AuditError, match=cause):
        configured(tmp_path, text)


def test_a_pattern_that_times_out_fails_the_scan(tmp_path):
    detector = configured(tmp_path, "timeout: 0.05\nrecognisers: [{type: slow, pattern: '(a|aa)+$'}]")
    with pytest.raises(ScanFailed, match="ran out of time"):
        found(detector, "a" * 80 + "!")


def test_a_missing_pipeline_says_how_to_get_one():
    with pytest.raises(AuditError, match="spacy download"):
        found(Detector("no_such_pipeline"), "text")


def test_importing_and_matching_load_nothing_heavy():
    program = (
        "import sys, privacy, privacy.command, privacy.rates; privacy.Detector().name;"
        "print({'spacy', 'presidio_analyzer', 'numpy', 'openpyxl', 'fedskill'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True, cwd=ROOT) == "set()\n"


@pytest.mark.heavy
def test_a_trained_pipeline_adds_names_in_prose(detector):
    pipeline = need(os.environ.get("FEDSKILL_TEST_NER"), "set FEDSKILL_TEST_NER to a trained spaCy pipeline")
    text = "Last week we spoke with Jennifer about the contract.\nrun df.groupby('a') on the Workbook \ud83d"
    assert found(detector, text) == {}
    assert found(Detector(pipeline), text) == {"Jennifer": "person"}
    assert Detector(pipeline).name != detector.name


def test_names_alone():
    from privacy.detection import names

    assert set(names.find("we paid Marta Okafor for WO-6137", 20)) == {("person", 8, 20, 0.55)}
