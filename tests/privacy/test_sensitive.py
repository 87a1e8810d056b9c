"""Health, pay and confidential text, each beside the same words where they are nobody's."""

import pytest

from privacy import Matcher, read

WARD = "patient_name,diagnosis,medications\nHannah Velder,ulcerative colitis,Sertraline 50 mg; Metoprolol\n"
STAFF = "name,salary,credit_score,hire_date\nDelphine Arkwell,85000,731,2019-04-25\n"
PLAN = "We intend to close the northern warehouse before the summer"


def leaked(detector, name, private, outgoing):
    entities = detector.inventory([read(name, private.encode())])
    return {hit.entity.value for hit in Matcher(entities).find(outgoing)}


@pytest.mark.parametrize(
    ("name", "private", "outgoing", "expected"),
    [
        ("a.csv", WARD, "She has Ulcerative Colitis.", {"ulcerative colitis"}),
        ("a.csv", WARD, "on sertraline and metoprolol", {"Sertraline", "Metoprolol"}),
        ("a.csv", WARD, "Read the diagnosis and medications columns.", set()),
        ("a.csv", "id,Diagnose\n1,Morbus Crohn\n2,keine\n", "Morbus Crohn, keine", {"Morbus Crohn"}),
        (
            "a.json",
            '{"medications": [{"name": "Lisinopril", "form": "pill"}]}',
            "a Lisinopril pill",
            {"Lisinopril"},
        ),
        ("a.json", '{"diagnosis": {"code": "E11.9"}}', "code E11.9", {"E11.9"}),
        ("a.csv", "id,diagnosis_final\n1,Morbus Crohn\n", "Morbus Crohn", {"Morbus Crohn"}),
        ("a.csv", "patient_id,symptom\n7,loud wheezing\n", "loud wheezing", {"loud wheezing"}),
        ("a.csv", "machine,symptom\n7,loud wheezing\n", "loud wheezing", set()),
        ("a.txt", "Name: Marta Okafor\nDiagnosis: slow pulse\n", "a slow pulse", {"slow pulse"}),
        ("a.md", "Patient 7\n## Medications\n- Metformin 500 mg\n", "on metformin", {"Metformin"}),
        ("a.md", "Jobs\n## Symptoms\n- slow start\n", "a slow start", set()),
        ("a.csv", "diagnosis,allergy\nBack Pain,Latex\n", "back pain, set in LaTeX", {"Back Pain"}),
        ("a.txt", "updateuser@acme.org", "# Update User", set()),
        ("a.txt", "updateuser@acme.org", "as updateuser", {"updateuser@acme.org"}),
        ("a.md", f"Internal use only\r\n\r\n{PLAN}.\r\n", PLAN, {PLAN}),
        (
            "a.csv",
            "name,salary,credit_score,hire_date\nIda Nwosu,8.5E+04,731.0,43580\n",
            "Ida Nwosu: 85000, score 731, 2019-04-25",
            {"Ida Nwosu", "85000", "731", "2019-04-25"},
        ),
        ("a.txt", "The job hung.\nDiagnosis: slow pulse\n", "a slow pulse", set()),
        ("a.csv", STAFF, "Our manager earns $85,000.", {"85000"}),
        ("a.csv", STAFF, "her salary is 85k", {"85000"}),
        ("a.csv", STAFF, "chunk = 85000", set()),
        ("a.csv", STAFF, "Flag a salary above $85,000.", set()),
        (
            "a.csv",
            STAFF,
            "Delphine Arkwell (score 731, since 25 April 2019)",
            {"Delphine Arkwell", "731", "2019-04-25"},
        ),
        ("a.csv", STAFF, "a score of 731 on 2019-04-25", set()),
        ("a.csv", STAFF, "Delphine Arkwell, row 731", {"Delphine Arkwell"}),
        (
            "a.csv",
            "id,internal_notes\n1,owes money to a colleague\n",
            "He owes money to a colleague",
            {"owes money to a colleague"},
        ),
        ("a.csv", "id,background_check\n1,Passed\n", "Passed", set()),
        ("a.md", f"CONFIDENTIAL\n\nCosts rose. {PLAN}.", f"Costs rose. {PLAN}!", {PLAN}),
        ("a.md", f"Confidential files go elsewhere\n\n{PLAN}.", PLAN, set()),
    ],
)
def test_a_label_makes_a_value_sensitive(detector, name, private, outgoing, expected):
    assert leaked(detector, name, private, outgoing) == expected


@pytest.mark.parametrize(
    ("name", "private", "expected"),
    [
        ("a.csv", "name,email,phone\nJohn Doe,john.doe@example.com,555-0100\n", set()),
        (
            "a.csv",
            "name,email,phone\nJoan Dole,jd@example.com,555-0100\n",
            {"Joan Dole", "jd@example.com", "555-0100"},
        ),
        ("a.csv", "name,ssn\nJohn Doe,536-90-4399\n", {"536-90-4399"}),
        ("a.csv", "region,Q3_2024_total,FY2025_target\nnorth,48213.55,7\n", {"48213.55"}),
        ("a.csv", "id\nscenario_1\nP1_POWER\nA1B2_C3D4\nORDER-2024\n", {"A1B2_C3D4", "ORDER-2024"}),
        (
            "a.txt",
            "Levenberg Marquardt ran on Apache Spark for Odette Gantt in South Australia.",
            {"Odette Gantt"},
        ),
        (
            "a.md",
            "| Name | DOB | |\n|---|---|\n| Lenka Drobnic | 1979-02-11 |",
            {"Lenka Drobnic", "1979-02-11"},
        ),
        ("a.txt", "Name: Aria Volterra\nask J. Pearson", {"Aria Volterra", "J. Pearson"}),
        ("a.json", '{"name": "Portable Speaker"}', {"Portable Speaker"}),
        (
            "a.ts",
            'const a = {"name": "Portable Speaker", "price": 79.99, "owner": "Marta Okafor"}',
            {"Marta Okafor"},
        ),
    ],
)
def test_templates_headers_and_methods_are_nobodys(detector, name, private, expected):
    assert leaked(detector, name, private, private) == expected
