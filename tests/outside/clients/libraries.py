"""Uses of client libraries, run by the Python that has them: `libraries.py NAME`.

Each prints a line per use. The base URL and the key come from the libraries' own variables.
"""

import sys

from pydantic import BaseModel

MODEL = "chatgpt-web/auto"


class Place(BaseModel):
    city: str


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Sleet in {city}"


def user(text):
    return [{"role": "user", "content": text}]


def with_openai():
    import openai

    client = openai.OpenAI()
    tools, history = [openai.pydantic_function_tool(Place, name="weather")], user("Weather?")
    with client.chat.completions.stream(model=MODEL, messages=history, tools=tools) as stream:
        message = stream.get_final_completion().choices[0].message
    (made,) = message.tool_calls
    result = weather(made.function.parsed_arguments.city)
    history += [message, {"role": "tool", "tool_call_id": made.id, "content": result}]
    reply = client.chat.completions.create(model=MODEL, messages=history, tools=tools)
    print(reply.choices[0].message.content)

    history = user("Weather?")
    with client.responses.stream(model=MODEL, input=history, tools=tools) as stream:
        output = stream.get_final_response().output
    made = output[-1]
    result = weather(made.parsed_arguments.city)
    history += [
        *output,
        {"type": "function_call_output", "call_id": made.call_id, "output": result},
    ]
    print(client.responses.parse(model=MODEL, input=history, tools=tools).output_text)

    reply = client.chat.completions.parse(
        model=MODEL, messages=user("Where?"), response_format=Place
    )
    print(reply.choices[0].message.parsed.city)
    print(client.responses.parse(model=MODEL, input="Where?", text_format=Place).output_parsed.city)
    try:
        list(client.responses.create(model=MODEL, input="Cut", stream=True))
    except openai.APIError as error:
        print(error.code)


def with_anthropic():
    import anthropic

    client, asking = anthropic.Anthropic(), {"model": MODEL, "max_tokens": 100}
    for stream in (False, True):
        runner = client.beta.messages.tool_runner(
            **asking, messages=user("Weather?"), tools=[anthropic.beta_tool(weather)], stream=stream
        )
        print(runner.until_done().content[-1].text)
    reply = client.messages.parse(**asking, messages=user("Where?"), output_format=Place)
    print(reply.parsed_output.city)
    try:
        list(client.messages.create(**asking, messages=user("Cut"), stream=True))
    except anthropic.APIError as error:
        print(error.body["error"]["code"])


def with_pydantic_ai():
    from pydantic_ai import Agent

    for provider in ("openai", "openai-chat", "anthropic"):
        agent = Agent(f"{provider}:{MODEL}", tools=[weather])
        print(agent.run_stream_sync("Weather?").get_output())
        print(Agent(f"{provider}:{MODEL}", output_type=Place).run_sync("Where?").output.city)


if __name__ == "__main__":
    globals()[f"with_{sys.argv[1]}"]()
