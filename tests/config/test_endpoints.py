import pytest

from dual_bridge.config.endpoints import endpoint_names, find_endpoint
from dual_bridge.config.settings import ApiSettings, Settings
from dual_bridge.core.phrase import UsageError


def find(name, **own):
    return find_endpoint(name, Settings(apis={name: ApiSettings(**own)}))


def test_the_presets_come_first_and_then_the_persons_own():
    names = endpoint_names(Settings(apis={"mine": ApiSettings(), "ollama": ApiSettings()}))
    assert names == ("openai", "qwen-api", "ollama", "llamacpp", "lmstudio", "mine")


@pytest.mark.parametrize(
    ("own", "host"),
    [
        ({}, "dashscope-intl.aliyuncs.com"),
        ({"region": "cn-beijing"}, "dashscope.aliyuncs.com"),
        ({"region": "us-east-1"}, "dashscope-us.aliyuncs.com"),
        ({"region": "cn-hongkong"}, "cn-hongkong.dashscope.aliyuncs.com"),
        ({"region": "cn-beijing", "workspace": "ws-1"}, "ws-1.cn-beijing.maas.aliyuncs.com"),
        ({"region": "eu-central-1", "workspace": "ws-1"}, "ws-1.eu-central-1.maas.aliyuncs.com"),
    ],
)
def test_each_region_of_model_studio_has_its_host(own, host):
    endpoint = find("qwen-api", **own)
    assert endpoint.base_url == f"https://{host}/compatible-mode/v1"
    assert endpoint.key_variable == "DASHSCOPE_API_KEY"


def test_model_studios_own_variables_fill_in_the_region(monkeypatch):
    monkeypatch.setenv("DASHSCOPE_REGION", "ap-northeast-1")
    monkeypatch.setenv("DASHSCOPE_WORKSPACE_ID", "ws")
    assert find("qwen-api").origin == "https://ws.ap-northeast-1.maas.aliyuncs.com"


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions", " "])
def test_a_base_url_is_taken_as_people_paste_it(ending):
    endpoint = find("mine", base_url=f"http://localhost:8000/v1{ending}")
    assert (endpoint.base_url, endpoint.loopback) == ("http://localhost:8000/v1", True)


@pytest.mark.parametrize(
    "base_url",
    [
        "https://api.openai.com.other.invalid/v1",
        "http://api.openai.com/v1",
        "https://api.openai.com:8443/v1",
    ],
)
def test_a_vendors_variable_is_for_the_vendors_address_alone(base_url):
    assert find("openai", base_url=base_url).key_variable is None


@pytest.mark.parametrize(
    ("name", "own", "words"),
    [
        ("mine", {}, "has no address"),
        ("mine", {"base_url": "localhost:8000"}, "http or https"),
        ("mine", {"base_url": "https://me:sk-secret@host.invalid/v1"}, "no password"),
        ("mine", {"base_url": "https://host.invalid/v1?key=sk-secret"}, "no password"),
        ("openai", {"key_env": "sk-secret"}, "must name an environment variable"),
        ("qwen-api", {"region": "mars"}, "ap-southeast-1"),
        ("qwen-api", {"region": "eu-central-1"}, "Set `workspace`"),
        ("qwen-api", {"workspace": "other.invalid/"}, "letters, digits and hyphens"),
    ],
)
def test_a_wrong_endpoint_says_what_to_mend_and_quotes_no_secret(name, own, words):
    with pytest.raises(UsageError, match=words) as refusal:
        find(name, **own)
    assert "sk-secret" not in str(refusal.value)
