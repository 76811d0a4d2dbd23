"""The whole `p4span plan` command: on usual jobs, at scale, and as programs grow."""
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from measure import duration, print_table, time_p4span
from planner_jobs import job

INFEASIBLE = 3


class Case(NamedTuple):
    network: str
    program: str | int
    traffic: str = "up"
    capacity: tuple[int, int] = (5, 5)
    settings: dict[str, Any] = {}


USUAL = [
    Case("isp:1", "forest"),
    Case("isp:1", "forest6"),
    Case("isp:1", "xgboost", "down"),
    Case("isp:1", "forest", capacity=(3, 7)),
    Case("isp:1", "forest", settings={"routing": {"k_shortest": 4}}),
    Case("fat-tree:8", "forest", "any"),
    Case("fat-tree:8", "svm", "any"),
    Case("clos:3,6,24", "pint", "any", (6, 6)),
    Case("mesh:200", 8, capacity=(8, 14)),
]
LARGE = [
    Case("isp:10", "forest"),
    Case("mesh:2000", 8, capacity=(8, 14)),
    Case("fat-tree:24", "forest", "any", settings={"gap": 0.01}),
    Case("fat-tree:48", "forest", "any", settings={"gap": 0.01}),
    Case("fat-tree:48", "forest", "any", (5, 9)),
]
LONG = [
    Case("isp:1", count, capacity=(count + 1, count + 1), settings={"time_limit": 1})
    for count in (2, 4, 8, 16, 32)
]


def describe(case: Case) -> str:
    program = case.program if isinstance(case.program, str) else f"{case.program} segments"
    capacity = "-".join(map(str, sorted(set(case.capacity))))
    settings = f", `{json.dumps(case.settings)[1:-1]}`" if case.settings else ""
    return f"`{case.network}`, {program}, {case.traffic}, capacity {capacity}{settings}"


def rows(cases: Iterable[Case], scratch: Path) -> Iterator[list[object]]:
    for case in cases:
        spec = job(case.network, case.program, case.traffic, *case.capacity, **case.settings)
        (scratch / "job.json").write_text(json.dumps(spec))
        timing = time_p4span(
            "plan", scratch / "job.json", "-o", scratch / "bundle", statuses=(0, INFEASIBLE)
        )
        plan = json.loads((scratch / "bundle" / "plan.json").read_text())
        cost = plan.get("cost")
        yield [
            describe(case),
            f"{plan['metrics']['paths']:,}",
            plan["status"],
            f"{cost:,.6g}" if cost else "",
            f"{1 - plan['lower_bound'] / cost:.2%}" if cost else "",
            duration(timing.seconds),
            f"{timing.peak_megabytes:.0f} MB",
        ]


def main(scratch: Path) -> None:
    headings = ["job", "paths", "status", "cost", "gap", "time", "memory"]
    for cases in (USUAL, LARGE, LONG):
        # A child's peak memory counts what it shares with this script, which swamps a small job's.
        width = len(headings) - (cases is not LARGE)
        print_table(headings[:width], (row[:width] for row in rows(cases, scratch)))
