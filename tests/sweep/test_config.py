import pytest

from fedskill import config
from fedskill.config.setting import ServerSpec
from fedskill.errors import BadInput
from fedskill.llm import access

ROSTER = """models:
  m: {model: openai/m, api_base: 'https://models.example/v1', EXTRA}
seats: [{model: m}]
server: m
"""


def roster(tmp_path, extra):
    (tmp_path / "mine.yaml").write_text(ROSTER.replace("EXTRA", extra))
    return access.prepared(config.roster(str(tmp_path / "mine.yaml")), "mine.yaml")


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        ("api_key: sk-secret", "mine.yaml: models.m.api_key: Extra inputs"),
        ("api_key_env: sk-secret", "mine.yaml: models.m.api_key_env: String should match"),
        ("api_key_env: NOT_SET_ANYWHERE", "mine.yaml: models.m.api_key_env: NOT_SET_ANYWHERE is not set"),
        ("tools: true", "mine.yaml: models.m.price: none is known"),
        ("tools: true, tools: false", "`tools` is given twice"),
        ("extra_body: {reasoning_effort: off}", "`models.m.extra_body.reasoning_effort` may be a switch"),
        ("api_key_env: !!int sk-secret", "line 2: not valid YAML"),
        ("price: [sk-secret", "line 2: not valid YAML"),
    ],
)
def test_a_faulty_roster_is_reported_with_file_and_field(tmp_path, extra, said):
    with pytest.raises(BadInput) as caught:
        roster(tmp_path, extra)
    assert said in str(caught.value)
    assert "sk-secret" not in str(caught.value)


def setting(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    return config.settings([tmp_path / "mine.yaml"])["mine"]


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("clients: 010", "clients", 10),
        ("clients: 09", "clients", 9),
        ("description: 2026-13-45", "description", "2026-13-45"),
        ("description: 1:30", "description", "1:30"),
        ("description: no", "description", "no"),
        ("description: =", "description", "="),
        (r'description: "\ud83d\udcca"', "description", "📊"),
        ("learn: no", "learn", False),
        ("server: null", "server", None),
        ("server: {}", "server", ServerSpec()),
        ("server: {<<: {peers: 1, max_turns: 2}, peers: 3}", "server", ServerSpec(peers=3, max_turns=2)),
    ],
)
def test_a_value_is_read_as_it_is_written(tmp_path, text, field, value):
    assert getattr(setting(tmp_path, text), field) == value


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("clients: 3\nserver:\n", "line 2: `server` has no value"),
        ("server:\n  # peers: 1\n", "`server` has no value"),
        ("clients: 1:00", "clients"),
        ("learn: !!bool maybe", "line 1: not valid YAML"),
        ("description: !!timestamp x", "line 1: not valid YAML"),
        (r'description: "\UFFFFFFFF"', "not valid YAML"),
        ("server: &a {server: *a}", "holds itself"),
        ("? [a]\n: b", "not valid YAML"),
        (r'server: {procedures: {evolve-library: "\0"}}', "a file's name"),
    ],
)
def test_what_is_unclear_or_impossible_is_refused(tmp_path, text, said):
    with pytest.raises(BadInput, match=said):
        setting(tmp_path, text)


def test_a_providers_own_options_reach_it_as_written(tmp_path):
    given = "price: {input: 0, output: 0}, extra_body: {min_p: 1e-2, day: 2026-01-02, stop: ['no'], a: false}"
    body = roster(tmp_path, given).models["m"].extra_body
    assert body == {"min_p": 0.01, "day": "2026-01-02", "stop": ["no"], "a": False}


def test_keys_come_from_a_dotenv_file_as_windows_saves_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MY_KEY", "restored after the test")
    monkeypatch.delenv("MY_KEY")
    (tmp_path / ".env").write_bytes(b'\xef\xbb\xbfMY_KEY="sk-$1"\r\n')
    assert roster(tmp_path, "api_key_env: MY_KEY, price: {input: 1, output: 2}").models["m"].key() == "sk-$1"


def test_a_listed_model_needs_only_its_key(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    single = config.single_model("openai/gpt-4o", None, None, None)
    with pytest.raises(BadInput, match="OPENAI_API_KEY is not set"):
        access.prepared(single, "--model")
    monkeypatch.setenv("OPENAI_API_KEY", "x")
    assert access.prepared(single, "--model").models["gpt_4o"].costs_money


def test_the_baseline_has_every_client_of_the_other_settings():
    settings, paper = config.settings(), config.roster("paper")

    def clients(name):
        return [(p.seat, p.backbone, p.harness) for p in settings[name].profiles(paper, settings.values())]

    assert clients("homo_cc") == [(seat, "glm-5", "claude-code") for seat in range(3)]
    assert clients("hetero_mixed") == [
        (0, "qwen3.6-plus", "qwen-code"),
        (1, "glm-5", "claude-code"),
        (2, "kimi-k2.5", "kimi-code"),
    ]
    assert set(clients("self_evolve")) == {
        *clients("homo_cc"),
        *clients("hetero_cc"),
        *clients("hetero_mixed"),
    }
    assert len(clients("self_evolve")) == 7


def test_a_setting_reads_its_procedures_and_may_not_shadow_another(tmp_path):
    (tmp_path / "SKILL.md").write_bytes(b"\xef\xbb\xbfTrust nobody.\r\n")
    (tmp_path / "wary.yaml").write_text("server:\n  procedures: {evolve-library: SKILL.md}\n")
    assert config.settings([tmp_path / "wary.yaml"])["wary"].server.procedures == {
        "evolve-library": "Trust nobody.\n"
    }
