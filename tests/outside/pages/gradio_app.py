import sys
import time
from pathlib import Path

import gradio
from script import PAUSE_S, answer

MULTIMODAL = "multimodal" in sys.argv


def reply(message, history):
    prompt, paths = (message["text"], message["files"]) if MULTIMODAL else (message, [])
    text = ""
    for piece in answer("Gradio", prompt, [(Path(path).name, path) for path in paths]):
        time.sleep(PAUSE_S)
        text += piece
        yield text


textbox = gradio.MultimodalTextbox(file_count="multiple") if MULTIMODAL else None
app = gradio.ChatInterface(reply, multimodal=MULTIMODAL, textbox=textbox)
app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]))
