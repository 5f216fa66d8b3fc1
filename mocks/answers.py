"""What a mock says when it has no script."""

from .script import Reply


def demo_reply(title: str, prompt: str, serial: int) -> Reply:
    return Reply(f"Mock {title}, answer {serial + 1}: you wrote {len(prompt)} characters.")
