"""Files reach every site that takes them, whole and with their prompt, or the prompt stays."""

import random

import pytest

from dual_bridge.config.attachments import attachment_of
from dual_bridge.config.profiles import shipped_profiles
from dual_bridge.core.prompt import Prompt
from dual_bridge.mocks.uploads import REASON
from tests.chats.browser.driver import driving, ending, note_codes
from tests.conformance.variants import SITES, transports_of
from tests.rig import aside

TAKING = [name for name in SITES if shipped_profiles()[name].get("file_input")]
# How this transport's request names a file is not known.
UNREAD = {("gemini", "new")}


@pytest.fixture
def make(tmp_path):
    def make(name, size=3000):
        (tmp_path / name).write_bytes(random.Random(name).randbytes(size))
        return attachment_of(tmp_path / name)

    return make


def digests(files):
    return [(file.name, file.sha256) for file in files]


async def left_clean(tab, draft=""):
    await aside(tab.wait_for, f"mockFiles() === 0 && mockDraft() === {draft!r}")


@pytest.mark.parametrize(("name", "transport"), transports_of(TAKING))
async def test_a_prompt_leaves_with_its_files_or_not_at_all(windowed_rig, make, name, transport):
    tab = windowed_rig.open(name, transport=transport, upload_s=0.6)
    site, files = tab.site, (make("отчёт 1.pdf"), make("chart.png"))
    tab.type("Draft")
    async with driving(windowed_rig, name) as chat:
        outcome = await chat.ask(Prompt(text="Read these", attachments=files))
        assert outcome.state == "completed"
        assert digests(site.records.prompts[0].files) == digests(files)
        assert ("FILES_UNPROVEN" in note_codes(outcome)) == ((name, transport) in UNREAD)
        assert not {"FOREIGN_FILES", "FILES_LEFT"} & set(note_codes(outcome))

        await aside(site.set, upload="fails", upload_s=0)
        failed = await chat.ask(Prompt(text="And this", attachments=files[:1]))
        assert (*ending(failed), failed.notes) == ("failed", "", "UPLOAD_FAILED", ())
        assert files[0].name in failed.error.message
        assert REASON in failed.error.message or "HTTP 400" in failed.error.message
        await left_clean(tab, "Draft")
        assert site.records.texts == ["Read these"]


@pytest.mark.parametrize(
    ("name", "transport"), [p for p in transports_of(TAKING) if p.values not in UNREAD]
)
async def test_a_file_of_the_persons_is_refused_or_reported(rig, name, transport):
    tab = rig.open(name, transport=transport)
    async with driving(rig, name) as chat:
        for chips in ("usual", "unknown", "nameless"):
            await aside(tab.site.set, chips=chips)
            await aside(tab.evaluate, "mockAttach('secret.txt')")
            outcome = await chat.ask("Hi")
            if chips == "nameless":
                assert "FOREIGN_FILES" in note_codes(outcome)
            else:
                assert "holds an attachment" in outcome.error.message
                await aside(tab.reload)
                await chat.state("ready")
    assert tab.site.records.texts == ["Hi"]


async def test_a_page_that_looks_idle_at_first_is_waited_for(rig, make):
    site = rig.open("chatgpt", layout="shell", language="zh", chip_delay_s=1.5, upload_s=1).site
    file = make("a.pdf")
    async with driving(rig, "chatgpt") as chat:
        for _ in range(2):  # the same path again raises no event by itself
            assert (await chat.ask(Prompt(text="Hi", attachments=[file]))).state == "completed"
    assert [digests(prompt.files) for prompt in site.records.prompts] == [digests([file])] * 2


async def test_an_upload_as_bytes_does_not_break_the_connection(rig, make):
    rig.configure({"sites.qwen.max_file_mb": 30})
    site, file = rig.open("qwen").site, make("big.pdf", 30 * 1024 * 1024)
    async with driving(rig, "qwen") as chat:
        assert (await chat.ask(Prompt(text="Hi", attachments=[file]))).state == "completed"
    assert digests(site.records.prompts[0].files) == digests([file])


async def test_a_request_too_long_for_its_event_is_still_read(rig):
    site = rig.open("claude").site
    async with driving(rig, "claude") as chat:
        await chat.chat.reload()
        assert (await chat.ask("語" * 900_000)).capture == "network"
    assert len(site.records.texts[0]) == 900_000


async def test_what_goes_wrong_before_the_click_is_named_and_sends_nothing(rig, make, tmp_path):
    rig.configure({"timeouts.upload_s": 3})
    tab = rig.open("deepseek")
    good, changed, gone = make("a.pdf"), make("b.pdf"), make("c.pdf")
    (tmp_path / "b.pdf").write_text("Other")
    (tmp_path / "c.pdf").unlink()
    cases = [
        ("works", changed, "b.pdf has changed"),
        ("works", gone, "c.pdf"),
        ("works", make("d.docx"), "It takes .pdf,.png,.txt"),
        ("refused", good, "today's limit of files"),
        ("stalls", good, "a.pdf did not end within 3 s"),
    ]
    async with driving(rig, "deepseek") as chat:
        for upload, file, words in cases:
            await aside(tab.site.set, upload=upload)
            sending = chat.begin(Prompt(text="Hi", attachments=[file]))
            assert (words in (await sending.outcome()).error.message, sending.commits) == (True, 0)
            await left_clean(tab)
    assert tab.site.records.texts == []


async def test_an_answer_to_a_prompt_that_lost_its_files_is_not_completed(rig, make):
    rig.open("qwen", upload="dropped").site.script("I see no file.")
    async with driving(rig, "qwen") as chat:
        outcome = await chat.ask(Prompt(text="Hi", attachments=[make("a.pdf")]))
    assert ending(outcome) == ("incomplete", "I see no file.", "FILES_NOT_SENT")


async def test_a_file_that_cannot_be_removed_is_reported_and_never_added_twice(rig, make):
    tab = rig.open("claude", chips="unknown", upload="fails")
    prompt = Prompt(text="Hi", attachments=[make("a.pdf")])
    async with driving(rig, "claude") as chat:
        assert note_codes(await chat.ask(prompt)) == ["FILES_LEFT"]
        assert "holds an attachment" in (await chat.ask(prompt)).error.message
    assert (len(tab.site.records.uploads), tab.site.records.texts) == (1, [])


async def test_stop_takes_our_files_out_even_before_their_chip_shows(rig, make):
    tab = rig.open("chatgpt", layout="shell", chip_delay_s=1, upload="stalls")
    tab.evaluate("addEventListener('change', () => window.given = true, true)")
    async with driving(rig, "chatgpt") as chat:
        sending = chat.begin(Prompt(text="Hi", attachments=[make("removals.pdf")]))
        await aside(tab.wait_for, "window.given")
        tab.evaluate("new MutationObserver(() => window.shown ||= mockFiles()).observe("
                     "document, { subtree: true, childList: true })")  # fmt: skip
        await chat.stop(sending)
    await aside(tab.wait_for, "window.shown")
    await left_clean(tab)
    assert tab.site.records.texts == []


async def test_a_file_that_the_person_adds_meanwhile_halts_the_send_and_stays(rig, make):
    tab = rig.open("grok", upload="stalls")
    async with driving(rig, "grok") as chat:
        sending = chat.begin(Prompt(text="Hi", attachments=[make("ours.pdf")]))
        await aside(tab.wait_for, "mockFiles()")
        field = tab.call("Runtime.evaluate", expression="document.querySelector('[type=file]')")
        theirs = [make("theirs.pdf").path]
        tab.call("DOM.setFileInputFiles", objectId=field["result"]["objectId"], files=theirs)
        assert ending(await sending.outcome()) == ("failed", "", "INJECTION_FAILED")
    assert tab.texts("[data-ui=attachments] span") == ["theirs.pdf"]


def test_a_killed_bridge_leaves_no_file_for_the_next_prompt(rig, make):
    rig.configure({"timeouts.injection_s": 3})
    tab = rig.open("claude", upload="stalls")
    tab.type("Draft")
    command = rig.start("ask", "--sites", "claude", "--file", make("a.pdf").path, "Hi")
    tab.site.records.wait_until(lambda: tab.site.records.uploads)
    command.kill()
    tab.wait_for("mockFiles() === 0 && mockDraft() === 'Draft'")
    assert tab.site.records.texts == []


def test_a_file_that_one_site_refuses_goes_to_neither(rig, make):
    sites = [rig.open(name).site for name in ("chatgpt", "qwen")]
    file = make("photo.png", 11 * 1024 * 1024)
    result = rig.run("ask", "--sites", "chatgpt,qwen", "--to", "both", "--file", file.path, "Hi")
    assert result.status and "photo.png has 11 MB and Qwen takes 10" in result.stderr
    assert [(site.records.uploads, site.records.texts) for site in sites] == [([], [])] * 2
