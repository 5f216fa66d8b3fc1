"""Starting the demo."""

from dual_bridge.core.phrase import ErrorWording

DEMO_DID_NOT_START = ErrorWording(
    "DEMO_FAILED",
    "The demo's mock sites did not start ({detail}). "
    "Run `python -m dual_bridge.mocks` to see why, or install dual-bridge again.",
)
