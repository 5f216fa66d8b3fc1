"""ChatGPT's shared WebSocket, to which a turn can be handed off."""

import time
from collections.abc import Mapping, Sequence

import trio

from ..sockets import Socket
from ..turn import Turn
from ..wire import Json, compact, new_id
from .deltas import topic_of


async def serve_topics(socket: Socket, turns: Mapping[str, Turn]) -> None:
    async def hear(commands: list[Json], tasks: trio.Nursery) -> None:
        for request in commands:
            command = request["command"]
            turn = turns.get(command.get("topic_id", "").removeprefix("conversation-turn-"))
            reply = {"id": request["id"], "type": "reply", "reply": command}
            if turn and command["type"] == "subscribe":
                tasks.start_soon(_Topic(socket, turn, reply).publish)
            else:
                await socket.send(compact([reply]))

    await socket.serve(hear)


class _Topic:
    def __init__(self, socket: Socket, turn: Turn, reply: Json) -> None:
        self._socket = socket
        self._turn = turn
        self._reply: Json | None = reply
        self._parent: str | None = None
        self._count = 0

    async def publish(self) -> None:
        if await self._turn.deliver(self._write):
            return await self._socket.close()
        complete = {"conversation_id": self._turn.prompt.conversation}
        notice = {"type": "conversation-turn-complete", "payload": complete}
        ending = [self._message("done"), {"type": "message", "topic_id": "conversations"}]
        ending[1]["payload"] = notice
        return await self._socket.send(compact(ending))

    async def _write(self, frames: Sequence[bytes]) -> None:
        items = [self._item(frame) for frame in frames]
        # Repeat an item that would double the text if it were applied twice.
        repeated = [i for i, frame in zip(items, frames, strict=True) if b'"append"' in frame][:1]
        if self._reply:
            caught_up = {"recovered": True, "last_offset": items[-1]["offset"], "catchups": items}
            reply = {"type": "subscribe", "topic_id": topic_of(self._turn), **caught_up}
            batch, self._reply = [{**self._reply, "reply": reply}], None
        else:
            batch = items
        if repeated:
            items.insert(items.index(repeated[0]), repeated[0])
        await self._socket.send(compact(batch))

    def _item(self, frame: bytes) -> Json:
        parent, self._parent = self._parent, new_id()
        return self._message(
            "stream-item",
            stream_item_id=self._parent,
            parent_stream_item_id=parent,
            server_timestamp_ms=int(time.time() * 1000),
            encoded_item=frame.decode(),
        )

    def _message(self, kind: str, **fields: object) -> Json:
        self._count += 1
        ids = {"conversation_id": self._turn.prompt.conversation, "turn_id": self._turn.key}
        return {
            "type": "message",
            "topic_id": topic_of(self._turn),
            "offset": f"{int(time.time() * 1000)}-{self._count}",
            "payload": {
                "type": "conversation-turn-stream",
                "payload": {"type": kind, **ids, **fields},
            },
        }
