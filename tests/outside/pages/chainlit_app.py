import asyncio

import chainlit
from script import PAUSE_S, answer


@chainlit.on_message
async def reply(message):
    streamed = chainlit.Message(content="")
    for piece in answer("Chainlit", message.content):
        await asyncio.sleep(PAUSE_S)
        await streamed.stream_token(piece)
    await streamed.send()
