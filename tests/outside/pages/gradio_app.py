import sys
import time

import gradio
from script import PAUSE_S, answer


def reply(message, history):
    text = ""
    for piece in answer("Gradio", message):
        time.sleep(PAUSE_S)
        text += piece
        yield text


gradio.ChatInterface(reply).launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
