"""The tags in Grok's text that its page draws as citations, pictures and documents."""

from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.core.turn import Document
from dual_bridge.sites import citations, components
from dual_bridge.sites.components import Component, Kind
from dual_bridge.sites.files import written_file
from dual_bridge.sites.reading import Said
from dual_bridge.wire.values import parse_or_none, text_at


class Cards:
    def __init__(self) -> None:
        self._urls: dict[str, str] = {}
        self._numbers: dict[str, int] = {}

    def add(self, source: str) -> None:
        card = parse_or_none(source)
        self._urls[text_at(card, "id")] = text_at(card, "url")

    def citation(self, url: str) -> str:
        """Pages are numbered as they are first cited."""
        if not url:
            return ""
        return citations.numbered(self._numbers.setdefault(url, len(self._numbers) + 1), url)

    def as_markdown(self, text: str) -> Said:
        told: list[Note] = []
        documents: list[Document] = []

        def card(tag: Component) -> str:
            kind = tag.attributes.get("type", "") or tag.attributes.get("card_type", "")
            if "image" in kind:
                told.append(notes.IMAGE())
            elif kind and "citation" not in kind:
                told.extend(components.unknown_components([kind]))
            return self.citation(self._urls.get(tag.attributes.get("card_id", ""), ""))

        def artifact(tag: Component) -> str:
            language = tag.attributes.get("contentType", "").rpartition("/")[2].removeprefix("x-")
            file = written_file(tag.attributes.get("title", ""), tag.inner, language)
            told.extend(file.notes)
            documents.extend(file.documents)
            return file.text

        kinds = {
            "grok:render": Kind(card, raw=True),
            "xaiArtifact": Kind(artifact, block=True, raw=True),
        }
        converted = components.convert(text, kinds, lambda n, _: n.startswith(("grok:", "xai")))
        return Said(converted.text, notes=(*told, *converted.notes), documents=tuple(documents))
