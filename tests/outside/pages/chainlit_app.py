import asyncio

import chainlit
from script import PAUSE_S, answer


@chainlit.on_message
async def reply(message):
    streamed = chainlit.Message(content="")
    files = [(element.name, element.path) for element in message.elements]
    for piece in answer("Chainlit", message.content, files):
        await asyncio.sleep(PAUSE_S)
        await streamed.stream_token(piece)
    await streamed.send()
