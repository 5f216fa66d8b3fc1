"""Markup that the mocks do not draw: older generations, and what could mislead the reader."""

import json

from dual_bridge.chrome.page import Shown, ask
from tests.pages.static import last_turn, script_in, showing

KATEX = '<span class="katex"><span class="katex-html" aria-hidden="true">x2</span></span>'
COPY = "<button>Copy</button>"

# An answer's HTML, its Markdown, and whether the page holds all of it.
ANSWERS = [
    ("<div><div>Example</div><pre>a</pre></div>", "Example\n\n```\na\n```", True),
    (f"<div>Try</div><div>{COPY}<pre>a</pre></div>", "Try\n\n```\na\n```", True),
    (f"<div><p>Try</p>{COPY}<pre>a</pre></div>", "Try\n\n```\na\n```", True),
    (f"<div><div>C++{COPY}</div><pre>a</pre></div>", "```c++\na\n```", True),
    (f"<div><div>Plain text{COPY}</div><pre>a</pre></div>", "```\na\n```", True),
    (f"<div><div>sh{COPY}</div><pre>a</pre><div>Out</div></div>", "```sh\na\n```\n\nOut", True),
    (f"<pre><div>go{COPY}</div><div><code>a\n</code></div></pre>", "```go\na\n```", True),
    (f"<pre>{COPY}a<br>  b</pre>", "```\na\n  b\n```", True),
    ("<pre><code><div>a</div><div><br></div><div>b</div></code></pre>", "```\na\n\nb\n```", True),
    (
        f"<ol><li>Run<div><div>sh{COPY}</div><pre>a</pre></div></li></ol>",
        "1. Run\n\n   ```sh\n   a\n   ```",
        True,
    ),
    (
        '<div class="cm-content"><div class="cm-line">a</div><div class="cm-gap"></div></div>',
        "```\na\n```",
        False,
    ),
    ("<p>So <math><mrow><mi>π</mi></mrow>\\pi</math>.</p>", "So $\\pi$.", True),
    (f'<p>So <span data-math-source="x^2">{KATEX}</span>.</p>', "So $x^2$.", True),
    (f"<p>So {KATEX}.</p>", "So x2.", False),
    ("<div><textarea>Subject</textarea><p>Body</p></div>", "Subject\n\nBody", True),
    (
        f'<div><div>lua</div><div>{COPY}</div><div class="language-lua"><div class="cm-announced">'
        '</div><div class="cm-content"><div class="cm-line">a</div></div></div><div></div></div>',
        "```lua\na\n```",
        True,
    ),
    (
        f"<pre><div><div>{COPY}</div><div><div><div>lua</div></div><div><span><code><span>a\n</span>"
        "<span>b</span></code></span></div></div></div></pre>",
        "```lua\na\nb\n```",
        True,
    ),
    (
        f"<pre><div><div><span>lua</span>{COPY}</div><div><div><pre><code>a</code></pre></div></div>"
        "</div></pre>",
        "```lua\na\n```",
        True,
    ),
    ("<p>10<sup>3</sup> of H<sub>2</sub>O</p>", "10<sup>3</sup> of H<sub>2</sub>O", True),
    ('<p>Go to <span role="button">Oslo</span> now.</p>', "Go to Oslo now.", True),
    ('<ul><li><button style="font: inherit">Oslo</button> is</li></ul>', "- Oslo is", True),
    ('<p>Cold.<span role="button" style="font-size: 60%">Wiki</span></p>', "Cold.", True),
    (
        "<details><summary>Proof</summary><p>By <b>parts</b>.</p><p hidden>No</p></details>",
        "Proof\n\nBy **parts**.",
        True,
    ),
    ("<dl><dt>Term</dt><dd>Sense</dd></dl><section>End</section>", "Term\n\nSense\n\nEnd", True),
    (
        '<div>Prices</div><div role="table"><div role="columnheader"><button>Item</button></div>'
        '<div role="columnheader"><button>Cost</button></div><div role="columnheader"></div>'
        '<div role="cell">Tea</div><div role="cell">2</div><div role="cell"></div></div>',
        "Prices\n\n| Item | Cost |\n| --- | --- |\n| Tea | 2 |",
        True,
    ),
    (
        "<table><tr><th><button>Item<svg></svg></button></th></tr><tr><td>Tea</td></tr></table>",
        "| Item |\n| --- |\n| Tea |",
        True,
    ),
]


def show(tab, html):
    tab.evaluate(f"document.body.setHTMLUnsafe({json.dumps(html)})")


async def test_code_keeps_its_language_and_prose_is_never_taken_for_a_header(rig):
    with showing(rig, "chatgpt", "") as tab:
        async with script_in(rig, "chatgpt", tab) as script:
            read = []
            for html, *_ in ANSWERS:
                text = f'<div class="markdown">{html}</div>'
                show(tab, f'<div data-message-author-role="assistant">{text}</div>')
                reading, markdown = await last_turn(script)
                read.append((html, markdown, not reading.doubtful))
    assert [each for each in read if each not in ANSWERS] == []


# A prompt "Hi" and its answer, in generations that only saved pages show.
OLDER = {
    "perplexity": """<h1 class="group/query">Hi</h1><div id="markdown-content-0">Yes</div>""",
    "grok": """<div id="response-1" class="items-end"><div class="message-bubble">
        <div class="response-content-markdown">Hi</div></div></div>
        <div id="response-2" class="items-start"><div class="message-bubble">
        <div class="thinking-container">Hm</div>
        <div class="response-content-markdown">Yes</div></div></div>""",
    "deepseek": """<div class="ds-message">Hi</div><div class="ds-message">
        <div class="ds-think-content"><div class="ds-markdown">Hm</div></div>
        <div class="ds-markdown">Yes<span><span style="opacity: 0">-</span>
        <span><span><svg></svg></span></span></span></div></div>""",
    "claude": """<div data-testid="user-message">Hi</div><div data-is-streaming="false">
        <div class="font-claude-response"><div class="standard-markdown">Yes</div></div></div>
        <div id="markdown-artifact" class="font-claude-response">
        <div class="standard-markdown">A document</div></div>""",
    "qwen": """<div class="qwen-chat-message-user"><div class="fileitem-btn">a.pdf</div>
        <p>Hi</p></div>
        <div class="qwen-chat-message-assistant"><div class="response-message-content phase-answer">
        <div class="qwen-markdown">Yes</div></div>
        <div class="new-action-control-container-regenerate"></div></div>""",
}


async def test_older_generations_are_still_read(rig):
    for site, html in OLDER.items():
        with showing(rig, site, html) as tab:
            async with script_in(rig, site, tab) as script:
                reading, text = await last_turn(script)
        assert (site, reading.prompt, text, reading.doubtful) == (site, "Hi", "Yes", False)
        assert reading.done == bool(rig.config().profiles[site].done)


async def test_a_file_card_and_a_frame_are_named(rig):
    card = '<generated-file><div title="plan.md">plan</div><div>MD</div></generated-file>'
    frame = '<iframe title="A map"></iframe>'
    text = f'<message-content><div class="markdown"><p>Here.</p>{card}</div></message-content>'
    with showing(rig, "gemini", f"<model-response>{text}{frame}</model-response>") as tab:
        async with script_in(rig, "gemini", tab) as script:
            reading, markdown = await last_turn(script)
    assert (markdown, reading.cards) == ("Here.\n\nplan.md", ("plan.md", "A map"))


async def test_a_done_marker_counts_for_its_own_turn_alone(rig):
    prompt = "<div data-user-message-bubble>Hi</div>"
    answer = '<div data-chatgpt-selection-message-id><div class="markdown">Yes</div></div>'
    after = '<button data-testid="copy-turn-action-button">Copy</button>'
    around = '<div data-talvt-turn-state="complete">{}</div>'.format
    pages = {
        prompt + answer + after + prompt + after + answer: [True, False],
        prompt + answer + prompt + after + answer + after: [False, True],
        prompt + answer + around(prompt + answer + answer): [False, True],
        around(prompt + answer + prompt + answer): [False, False],
    }
    with showing(rig, "chatgpt", "") as tab:
        async with script_in(rig, "chatgpt", tab) as script:
            for html, done in pages.items():
                show(tab, html)
                shown = await ask(script, Shown, "readConversation")
                assert [each.done for each in shown.exchanges] == done, html


async def test_an_answer_that_gemini_marks_as_stopped_is_not_done(rig):
    page = """<model-response><message-content><div class="markdown">Half</div></message-content>
        <div class="response-footer complete">{}</div></model-response>"""
    with showing(rig, "gemini", "") as tab:
        async with script_in(rig, "gemini", tab) as script:
            for notice in ("", "<response-info-line>Réponse interrompue</response-info-line>"):
                show(tab, page.format(notice))
                assert (await last_turn(script))[0].done is not bool(notice)
