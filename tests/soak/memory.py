"""Whether memory stays flat while one bridge, one browser and the same two pages live on.

The first quarter of that stretch warms up. Growth is the median of the last third of the other
samples less the median of their first third. Nothing is subtracted for the mock pages: they keep
only their last four turns, and whatever they or Chrome leak counts against the bridge.
"""

import contextlib
from statistics import median

import psutil

_MB = 1e6
# The same for any length of run, so a longer one is a stricter one.
LIMITS = {
    "bridge, resident MB": 4,
    "bridge, heap in use, MB": 1,
    "bridge, Python's objects": 10_000,
    "Chrome, all processes, MB": 30,
    "pages' script heaps, MB": 1,
    "pages' nodes": 500,
    "pages' listeners": 50,
}


def _serves_pages(process):
    """Chrome starts its service for on-device models, 16 MB, after three minutes of any use."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return "on_device_model" not in " ".join(process.cmdline())
    return False


def _private_mb(processes):
    """Resident and backed by no file: the share of files changes as other programs come and go."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            total += memory.rss - memory.shared
    return total / _MB


class Memory:
    def __init__(self, stage):
        self._stage = stage
        self.samples = []  # (relayed turns, a figure for each of LIMITS)

    def sample(self):
        stage, heap, counters = self._stage, 0, []
        for tab in stage.tabs.values():
            tab.call("HeapProfiler.collectGarbage")
            heap += tab.call("Runtime.getHeapUsage")["usedSize"]
            counters.append(tab.call("Memory.getDOMCounters"))
        stage.let_go()
        chrome = psutil.Process(stage.rig.browser.pid)
        weight = stage.bridge.weigh()
        figures = (
            _private_mb([psutil.Process(stage.bridge.process.pid)]),
            weight["bytes"] / _MB,
            weight["objects"],
            _private_mb(filter(_serves_pages, [chrome, *chrome.children(recursive=True)])),
            heap / _MB,
            sum(each["nodes"] for each in counters),
            sum(each["jsEventListeners"] for each in counters),
        )
        self.samples.append((stage.bridge.relayed, *figures))

    def growth(self):
        """The turns between the two medians, and for each measure its (early, late)."""
        warm = self.samples[len(self.samples) // 4 :]
        third = len(warm) // 3
        if not third:
            return 0, {}
        columns = zip(*warm, strict=True)
        turns, *measures = [(median(each[:third]), median(each[-third:])) for each in columns]
        return turns[1] - turns[0], dict(zip(LIMITS, measures, strict=True))

    def findings(self):
        turns, measures = self.growth()
        if not measures:
            yield "too few samples to tell"
        for name, (early, late) in measures.items():
            if late - early > LIMITS[name]:
                yield f"{name}: {early:.1f} grew to {late:.1f} in {turns:.0f} turns"
