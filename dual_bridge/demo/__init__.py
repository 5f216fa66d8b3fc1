"""`--demo`: the real bridge, on mock sites, in a browser and a home of its own."""

from dual_bridge.demo.config import demo_config

__all__ = ["demo_config"]
