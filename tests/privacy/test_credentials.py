import pytest

from privacy import Document, read

KEY = "mq7Zk2Vd9Rw4Hn8Tb3Lc6Yp1Gs5Jf0Ue"


def secrets(detector, name, text):
    return {e.value for e in detector.inventory([read(name, text.encode())]) if e.type == "credential"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pod.yaml", "env:\n  - name: LEVEL\n    value: info\n  - name: DB_PASSWORD\n    value: {}\n"),
        ("pod.yaml", "env:\n  - value: {}\n    name: DB_PASSWORD\n"),
        ("task.json", '[{{"name": "API_TOKEN", "value": "{}"}}]'),
        ("stack.json", '[{{"ParameterKey": "DbPassword", "ParameterValue": "{}"}}]'),
        ("App.config", '<add key="SmtpPassword" value="{}" />'),
        ("site.xml", "<property>\n<name>fs.secret.key</name>\n<value>{}</value>\n</property>"),
        ("beans.xml", '<property name="password">{}</property>'),
        ("users.xml", '<user username="ana" password="{}"/>'),
        ("settings.csv", "setting,value\nretries,3\ndb_password,{}\nlevel,info\n"),
        ("app.properties", "spring.datasource.password={}\n"),
        ("app.ini", "[db]\npassword = {}\n"),
        ("notes.md", "**Wi-Fi password:** {}\n"),
        ("notes.md", "Log in as ana with password {} and wait.\n"),
        ("notes.md", "The password on db.acme.internal was changed to {}.\n"),
        ("Dockerfile", "ENV DB_PASSWORD {}\n"),
        ("run.sh", "PGPASSWORD={} psql -h db\n"),
        ("run.sh", "curl -H 'X-Api-Key: {}' https://example.com\n"),
        ("run.sh", "mysql -u root \\\n  -p{} shop\n"),
        ("app.js", "const db = {{ user: 'app', password: '{}' }};\n"),
        ("app.go", 'apiKey := "{}"\n'),
        ("app.py", 'password: str = "{}"\n'),
        ("app.php", "$db = ['password' => '{}'];\n"),
    ],
)
@pytest.mark.parametrize("secret", ["Ferry!otter62", "walrus-cobalt-pine", KEY])
def test_a_credential_is_found_however_it_is_set(detector, name, text, secret):
    assert secrets(detector, name, text.format(secret)) == {secret}
    assert [found.value for found in detector.credentials(text.format(secret))] == [secret]


@pytest.mark.parametrize(
    "token",
    [
        "SG." + KEY[:22] + "." + KEY + KEY[:11],
        "sq0csp-" + KEY + KEY[:11],
        "7341968205:" + KEY + "a7Q",
        "0badc0ffee81" * 2 + "7c1de0ad-us12",
        "gldt-" + KEY,
    ],
    ids=["sendgrid", "square", "telegram", "mailchimp", "gitlab"],
)
def test_a_providers_key_needs_no_label(detector, token):
    (found,) = detector.credentials(f"paste {token} there")
    assert (found.value, found.rule.partition(":")[0]) == (token, "detect-secrets")


@pytest.mark.parametrize(
    "text",
    [
        'API_KEY = os.environ["API_KEY"]\ntoken = args.token\npassword = getpass()',
        'api_key = "your-api-key-here"\nAPI_KEY=sk-...\ntoken: <TOKEN>\nPASSWORD=changeme',
        'secret: ${{ secrets.DEPLOY }}\npassword: "{{ vault_password }}"\nset TOKEN=%TOKEN%',
        'tiktoken = "^0.7.0"\nsecrets = "4.8.0"\nauth: oauth2\nmax_token: 4096',
        "credentials: ./keys/service.json\nauth: https://login.example.com/v2\nsecret: /run/secrets/db",
        'pad_token = "<pad>"\neos_token = "</s>"\nkey = "customer_id_2024"',
        "password: the password of the user\ntoken: Optional[str] = None",
        "api_key: os.environ/OPENAI_API_KEY\nsecret: Final = os.getenv(name)\nsecret_id: str, x: int",
        "FIELDS = [\n    'secrets',\n    'stop_signal',\n    'workdir',\n]",
        'load_tiktoken("cl100k_base"); headers = {"X-Token": self.vault_token}',
    ],
)
def test_what_only_stands_for_a_credential_is_none(detector, text):
    assert secrets(detector, "notes.txt", text) == set()
    assert detector.credentials(text) == []


def test_a_weak_password_counts_only_if_a_private_file_has_it(detector):
    text = "DB_PASSWORD=password123"
    assert [e.value for e in detector.inventory([Document("env", text)])] == ["password123"]
    assert detector.credentials(text) == []
