"""The orders of events that a real browser gives only now and then."""

from base64 import b64encode

import pytest

from dual_bridge.chrome.connection import Connection
from dual_bridge.chrome.tap import Tap, whole_body
from dual_bridge.sites.decoder import Closed, Data, Opened, RequestHead, Responded
from dual_bridge.sites.profile import Profile

HEAD = RequestHead("POST", "/turn")
BODY = "привет".encode()


class Scripted(Connection):
    def __init__(self):
        super().__init__(None)
        self.sent, self.seen = [], []
        hosts = {"url": "https://site.example", "stream_origins": "https://streams.example"}
        profile = Profile(name="s", title="S", turn_requests="/turn", **hosts)
        self.tap = Tap(self.root, profile, lambda head: head == HEAD, self._see, self._see)

    def _see(self, stream, item):
        self.seen.append(item)

    def write(self, request, session_id):
        self.sent.append(request["method"])
        return len(self.sent) - 1

    def event(self, method, **params):
        self.root.receive({"method": method, "params": {"requestId": "r", **params}})

    def reply(self, method, result=None, error=None):
        for number in [n for n, sent in enumerate(self.sent) if sent == method]:
            self.root.receive({"id": number, "result": result, "error": error})

    def begin(self, url="https://site.example/turn", **request):
        self.event("Network.requestWillBeSent", request={"method": "POST", "url": url, **request})

    def instant_reply(self):
        self.event("Network.responseReceived", response={"status": 200})
        self.event("Network.dataReceived", dataLength=len(BODY))
        self.event("Network.loadingFinished")


def encoded(data):
    return b64encode(data).decode()


def test_another_origins_request_is_never_looked_at():
    chrome = Scripted()
    chrome.begin("https://site.example.evil.example/turn", postData="x")
    assert (chrome.seen, chrome.sent) == ([], ["Network.enable"])


def test_a_request_to_the_sites_stream_host_is_read():
    chrome = Scripted()
    chrome.begin("https://streams.example/turn", postData="x")
    assert chrome.seen == [Opened(HEAD, b"x")]


def test_a_reply_waits_for_a_request_body_that_must_be_asked_for():
    chrome = Scripted()
    chrome.begin(hasPostData=True)
    chrome.instant_reply()
    chrome.reply("Network.streamResourceContent", {"bufferedData": encoded(BODY)})
    assert chrome.seen == []
    chrome.reply("Network.getRequestPostData", {"postData": "blob"})
    assert chrome.seen == [Opened(HEAD, b"blob"), Responded(200), Data(BODY), Closed()]


def test_a_reply_that_outran_streaming_is_recovered_in_its_true_bytes():
    chrome = Scripted()
    chrome.begin()
    chrome.instant_reply()
    chrome.reply("Network.streamResourceContent", error={"message": "already finished"})
    mojibake = BODY.decode("cp1252")
    chrome.reply("Network.getResponseBody", {"body": mojibake, "base64Encoded": False})
    assert chrome.seen[2:] == [Data(BODY), Closed()]


def test_a_reply_whose_beginning_is_lost_gives_no_bytes_at_all():
    chrome = Scripted()
    chrome.begin()
    chrome.event("Network.responseReceived", response={"status": 200})
    chrome.event("Network.dataReceived", dataLength=100)
    chrome.reply("Network.streamResourceContent", {"bufferedData": ""})
    chrome.event("Network.dataReceived", dataLength=4, data=encoded(b"tail"))
    chrome.event("Network.loadingFinished")
    chrome.reply("Network.getResponseBody", error={"message": "no data"})
    assert chrome.seen[2:] == ["missed", Closed()]


def test_a_browser_too_old_to_stream_is_told_apart():
    chrome = Scripted()
    chrome.begin()
    chrome.reply("Network.streamResourceContent", error={"code": -32601})
    assert chrome.seen[1:] == ["unsupported"]


def test_a_paused_request_goes_on_once_streaming_is_on_or_the_hold_ends():
    chrome = Scripted()
    with chrome.tap.holding():
        chrome.event("Fetch.requestPaused", requestId="p", networkId="r")
        chrome.begin()
        assert "Fetch.continueRequest" not in chrome.sent
        chrome.reply("Network.streamResourceContent", {"bufferedData": ""})
        assert chrome.sent[-1] == "Fetch.continueRequest"
        chrome.event("Fetch.requestPaused", requestId="q", networkId="other")
    assert chrome.sent[-2:] == ["Fetch.continueRequest", "Fetch.disable"]


@pytest.mark.parametrize(
    ("text", "is_base64", "expected"),
    [("привет", False, BODY), (encoded(BODY), True, BODY), ("прив", False, None)],
)
def test_a_recovered_body_counts_only_at_its_full_size(text, is_base64, expected):
    assert whole_body(text, is_base64, len(BODY)) == expected


def test_chromes_records_of_requests_are_dropped_now_and_then_but_never_under_a_stream():
    tab = Scripted()

    def sent_for_a_turn():
        before = len(tab.sent)
        with tab.tap.holding():
            return [method for method in tab.sent[before:] if method.startswith("Network.")]

    for _ in range(200):
        tab.begin("https://site.example/noise")
    tab.begin()
    assert sent_for_a_turn() == []
    tab.tap.close_all()
    assert sent_for_a_turn() == ["Network.disable", "Network.enable"]
    assert sent_for_a_turn() == []
