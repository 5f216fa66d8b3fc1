"""The blocks of Kimi's message: text, reasoning, tool calls and files, each under its id."""

from typing import Any

from dual_bridge.core.notes import answer as notes
from dual_bridge.core.phrase import Note
from dual_bridge.sites.components import unknown_components
from dual_bridge.sites.files import file_in_tab
from dual_bridge.sites.kimi.sources import Sources
from dual_bridge.sites.markdown import paragraphs
from dual_bridge.sites.reading import Said, ran
from dual_bridge.wire.rope import Rope
from dual_bridge.wire.unreadable import Unreadable
from dual_bridge.wire.values import at, list_at, piece_at, text_at

_WRITTEN = ("text", "think")
_PLAIN = {"id", *_WRITTEN}  # all that nearly every frame has
_KNOWN = {*_WRITTEN, "stage", "multiStage", "search", "tool", "file", "artifact", "exception"}


class Blocks:
    def __init__(self) -> None:
        self.sources = Sources()
        self._texts: dict[tuple[str, str], Rope] = {}  # by kind and id
        self._thinking: set[str] = set()  # the stages of reasoning, and the blocks in them
        self._flagged: set[str] = set()  # the text blocks whose latest flag says "thinking"
        self._tools: dict[str, None] = {}
        self._calls: dict[str, tuple[str, int]] = {}  # a tool's call id, and its results so far
        self._notes: dict[str, Note] = {}
        self._unknown: set[str] = set()

    def __contains__(self, block: Any) -> bool:
        """Whether the text that this block adds to has begun."""
        name = text_at(block, "id")
        if "text" in block and name in self._flagged:
            return True
        return all((kind, name) in self._texts for kind in _WRITTEN if kind in block)

    def set(self, block: Any, mask: str = "") -> None:
        name = text_at(block, "id")
        for kind in _WRITTEN:
            # A mask can name another field of the block, and JSON leaves an empty string out.
            if at(block, kind, "content") is not None or f"block.{kind}.content" in mask:
                self._texts[self._kind_of(block, kind, name), name] = Rope()
        if list_at(block, "tool", "contents") and name in self._calls:
            self._calls[name] = self._calls[name][0], 0
        self.append(block)

    def append(self, block: Any) -> None:
        if not isinstance(block, dict):
            raise Unreadable
        name = text_at(block, "id")
        for kind in _WRITTEN:
            if not isinstance(block.get(kind, {}), dict):
                raise Unreadable
            if kind in block:
                text = self._texts.setdefault((self._kind_of(block, kind, name), name), Rope())
                text.append(piece_at(block, kind, "content"))
        if block.keys() <= _PLAIN:
            return
        if "THINKING" in text_at(block, "stage", "name") or (
            text_at(block, "parentId") in self._thinking
        ):
            self._thinking.update(filter(None, [name]))
        if "tool" in block:
            self._add_results(name, block["tool"])
            self._tools[text_at(block, "tool", "name")] = None
        if "IMAGE" in text_at(block, "file", "meta", "type"):
            self._notes[name] = notes.IMAGE()
        elif "file" in block or "artifact" in block:
            path = text_at(block, "file", "meta", "name") or text_at(block, "artifact", "title")
            self._notes.setdefault(name, file_in_tab(path))
        self._unknown |= {key for key in block.keys() - _KNOWN if isinstance(block[key], dict)}

    def is_all_unknown(self) -> bool:
        return bool(self._unknown) and not (self._notes or self._written(answer=True))

    def lacks_sources(self) -> bool:
        return bool(self.sources.linked(self._written(answer=True))[1])

    def said(self, model: str) -> Said:
        text, unlinked = self.sources.linked(self._written(answer=True))
        remarks = (*self._notes.values(), *unknown_components(sorted(self._unknown | unlinked)))
        return Said(text, self._written(answer=False), model, remarks, ran(self._tools))

    def _kind_of(self, block: Any, kind: str, name: str) -> str:
        """A flag makes a text block reasoning, until another flag says otherwise."""
        flag = at(block, kind, "flags")
        if flag == "answer":
            self._flagged.discard(name)
        elif flag == "thinking" and name:
            self._flagged.add(name)
        return "think" if flag == "thinking" or name in self._flagged else kind

    def _written(self, *, answer: bool) -> str:
        return paragraphs(
            *(
                str(text)
                for (kind, name), text in self._texts.items()
                if (kind == "text" and name not in self._thinking) == answer
            )
        )

    def _add_results(self, name: str, tool: Any) -> None:
        """A mark names a result as "CALL#POSITION", and only some frames repeat the call's id."""
        call, count = self._calls.get(name, ("", 0))
        call, contents = text_at(tool, "toolCallId") or call, list_at(tool, "contents")
        for position, content in enumerate(contents, count):
            self.sources.add(at(content, "searchResult"), f"{call}#{position}")
        self._calls[name] = call, count + len(contents)
