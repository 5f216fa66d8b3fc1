import base64

from dual_bridge.config.attachments import attachment_of
from dual_bridge.core.prompt import Prompt
from tests.chats.api.running import api_config, running

PNG, PDF = b"\x89PNG\xff\x00", b"%PDF-\xfe"


def prompt_with(folder, **files):
    paths = [folder / name.replace("_", ".") for name in files]
    for path, data in zip(paths, files.values(), strict=True):
        path.write_bytes(data)
    return Prompt(text="Look", attachments=map(attachment_of, paths))


async def test_images_and_pdfs_go_inline_and_stay_in_the_conversation(endpoint, home, tmp_path):
    endpoint.script("Seen", "Still seen", "Half seen")
    async with running("local", api_config(home, endpoint.url)) as run:
        await run.send(prompt_with(tmp_path, a_png=PNG, b_pdf=PDF))
        assert (await run.send("Again")).notes == ()
        (tmp_path / "b.pdf").unlink()
        (note,) = (await run.send("Once more")).notes
    png, pdf = (base64.b64encode(data).decode() for data in (PNG, PDF))
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{png}"}}
    file = {"filename": "b.pdf", "file_data": f"data:application/pdf;base64,{pdf}"}
    text = {"type": "text", "text": "Look"}
    whole = [image, {"type": "file", "file": file}, text]
    first_messages = [seen.body["messages"][0]["content"] for seen in endpoint.requests]
    assert first_messages == [whole, whole, [image, text]]
    assert note.message.startswith("b.pdf, from an earlier message")


async def test_a_changed_or_unsupported_file_makes_no_request(endpoint, home, tmp_path):
    changed = prompt_with(tmp_path, a_png=PNG)
    (tmp_path / "a.png").write_bytes(PNG + b"!")
    async with running("local", api_config(home, endpoint.url)) as run:
        for prompt in (changed, prompt_with(tmp_path, c_docx=b"PK")):
            error = (await run.send(prompt)).error
            assert (error.code, prompt.attachments[0].name in error.message) == (
                "FILE_REFUSED",
                True,
            )
        assert (run.commits, endpoint.requests) == (0, [])
