"""One line of the table."""

import statistics
from dataclasses import dataclass

VERDICTS = {True: "met", False: "MISSED", None: ""}


@dataclass(frozen=True)
class Row:
    measure: str
    target: str
    figure: str
    baseline: str
    met: bool | None  # None where there is no target

    def __str__(self):
        cells = (self.measure, self.target, self.figure, self.baseline, VERDICTS[self.met])
        return f"| {' | '.join(cells)} |"


HEADER = "| measure | target | dual-bridge | baseline | verdict |\n|---|---|---|---|---|"


def p99(values):
    return statistics.quantiles(values, n=100, method="inclusive")[98]
