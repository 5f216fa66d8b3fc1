"""What halts a send and what does not, in other markup and languages than the mocks have."""

from dual_bridge.chrome.page import PageState, ask
from tests.pages.static import script_in, showing
from tests.pages.test_reader import show

FORM = """<main><form style="position: fixed; bottom: 0; left: 30%">{}
    <div id="prompt-textarea" class="ProseMirror" contenteditable="true">Hi</div>{}
    <button type="button" aria-label="Add">+</button></form></main>"""
COVER = "position: fixed; inset: 0; z-index: 9"
MIDDLE = "position: fixed; inset: 30% 20%; z-index: 10"
BAR = '<div role="dialog" aria-modal="true" style="position: fixed; top: 0">Cookies</div>'
BACKDROP = f'<div style="{COVER}"></div>'
SHADOW = "<template shadowrootmode='open'>{}</template>"


def modal(inside):
    return f'{BACKDROP}<div role="dialog" style="{MIDDLE}">{inside}</div>'


# What is added to the page, and the code and words with which it halts a send.
OVERLAYS = [
    (BAR, None),
    (f'<div style="{COVER}; pointer-events: none"><p>Saved</p></div>', None),
    (f'<div role="dialog" style="{COVER}; opacity: 0; pointer-events: none">Closed</div>', None),
    (f'<div role="dialog" style="{MIDDLE}">A tip that blocks nothing</div>', None),
    (f'{BAR}{BACKDROP}<div role="menu" style="{MIDDLE}">Rename</div>', None),
    (f"{BAR}{modal('Neue Bedingungen')}", ("TAB_BLOCKED", "Neue Bedingungen")),
    (f'{BAR}{BACKDROP}<div style="{MIDDLE}">Sign in</div>', ("TAB_BLOCKED", "Sign in")),
    (modal('<iframe title="Consent"></iframe>'), ("TAB_BLOCKED", "Consent")),
    (modal("<iframe></iframe>"), ("TAB_BLOCKED", "…")),
    (f'<iframe title="Check" style="{COVER}; width: 100%; height: 100%"></iframe>',
     ("TAB_BLOCKED", "Check")),
    (f"<aside>{SHADOW.format(modal('Privacy settings'))}</aside>",
     ("TAB_BLOCKED", "Privacy settings")),
    (f"<aside>{SHADOW.format(BAR)}</aside>", None),
    (modal("Trop de requêtes"), ("RATE_LIMITED", "Trop de requêtes")),
    (modal("リクエストが多すぎます"), ("RATE_LIMITED", "リクエストが多すぎます")),
]  # fmt: skip


async def test_only_what_blocks_the_page_is_a_dialog(rig):
    with showing(rig, "chatgpt", "") as tab:
        async with script_in(rig, "chatgpt", tab) as script:
            found = []
            for html, _ in OVERLAYS:
                show(tab, FORM.format("", "") + html)
                dialog = (await ask(script, PageState, "watch")).dialog
                found.append((html, dialog and (dialog.problem.code, dialog.text)))
    assert [each for each in found if each not in OVERLAYS] == []


# What stands above and below the editor, and whether that is a waiting file.
CHIPS = [
    ("<div>notes.pdf</div>", "", True),
    ("<div>main.rs</div><div>12 KB</div>", "", True),
    ("<div>Bericht</div><div>PDF · 1,2 MB</div>", "", True),
    ("", "<div><span>notes.pdf</span></div>", True),
    ('<img alt="" src="data:image/png;base64,AA" width="64" height="64">', "", True),
    ('<img alt="" src="data:image/svg+xml,a" width="16" height="16">', "", False),
    ("<div>Ask Z.ai</div><div>Node.js</div>", "<div>GLM-4.5</div>", False),
    ("<div>Up to 10 files, 50 MB each</div>", "<div>Type / for commands</div>", False),
]


async def test_a_waiting_file_is_told_from_other_labels(rig):
    with showing(rig, "chatgpt", "") as tab:
        async with script_in(rig, "chatgpt", tab) as script:
            found = []
            for number, (above, below, _) in enumerate(CHIPS):
                show(tab, FORM.format(above, below))
                taken = await script.call("prepareComposer", str(number), "Text", 1000, False)
                found.append((above, below, taken.get("refusal") == "attachment"))
                await script.call("giveBack", str(number), "", 0)
    assert [each for each in found if each not in CHIPS] == []


STOPS = {
    "Arrêter la dictée": False,
    "Detener dictado": False,
    "Diktat stoppen": False,
    "Parar gravação": False,
    "Остановить запись": False,
    "停止录音": False,
    "Arrêter le partage": False,
    "Arrêter la génération": True,
    "Streaming anhalten": True,
    "Остановить генерацию": True,
    "停止生成": True,
}


async def test_only_a_stop_of_the_answer_is_work_in_any_language(rig):
    with showing(rig, "chatgpt", "") as tab:
        async with script_in(rig, "chatgpt", tab) as script:
            busy = {}
            for label in STOPS:
                show(tab, FORM.format("", f'<button aria-label="{label}">■</button>'))
                busy[label] = (await ask(script, PageState, "watch")).busy
    assert busy == STOPS
