"""The whole `p4span plan` command: on usual jobs, at scale, as programs grow, and replanning."""
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from measure import duration, print_table, time_p4span
from planner_jobs import Job, job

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
    Case("fat-tree:24", "forest", "any"),
    Case("fat-tree:48", "forest", "any"),
    Case("fat-tree:48", "forest", "any", (5, 9)),
]
LONG = [
    Case("isp:1", count, capacity=(count + 1, count + 1), settings={"time_limit": 1})
    for count in (2, 4, 8, 16, 32)
] + [Case("isp:1", 16, capacity=(14, 20), settings={"time_limit": 1})]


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


def changed_jobs(deployed: Job, plan: Job) -> Iterator[tuple[str, Job]]:
    """What can happen to a deployed `isp:1` forest, and the other promises on that job."""
    topology = deployed["topology"]
    holder = next(
        name for name, switch in plan["switches"].items()
        if name.startswith("metro") and switch["segments"]
    )
    failed = next(link for link in topology["links"] if holder in link.values())
    links = [link for link in topology["links"] if link != failed]
    replan = {**deployed, "previous": "deployed/plan.json"}
    yield "replan, a link fails", {**replan, "topology": {**topology, "links": links}}
    yield "replan, a switch loses its room", {
        **replan, "switches": {holder: {"capacity": {"stage": 2}}}
    }
    programs = [
        {"name": "forest", "segments": replan.pop("segments")},
        {"name": "xgboost", "segments": job("isp:1", "xgboost", "up", 5, 5)["segments"]},
    ]
    yield "replan, xgboost is added, capacity 8", {
        **replan, "programs": programs, "capacity": {"stage": 8, "memory": 8}
    }
    for kind in ("link", "switch"):
        yield f'`"survive": "{kind}"`', {**deployed, "survive": kind}
    yield '`"coverage": "max"`, capacity 1-5', job("isp:1", "forest", "up", 1, 5, coverage="max")


def change_rows(scratch: Path) -> Iterator[list[object]]:
    def run(spec: Job, folder: str) -> tuple[Job, float]:
        (scratch / "job.json").write_text(json.dumps(spec))
        timing = time_p4span("plan", scratch / "job.json", "-o", scratch / folder)
        return json.loads((scratch / folder / "plan.json").read_text()), timing.seconds

    deployed = job("isp:1", "forest", "up", 5, 5)
    for name, spec in changed_jobs(deployed, run(deployed, "deployed")[0]):
        plan, seconds = run(spec, "bundle")
        yield [
            name,
            plan["status"],
            len(plan["replan"]["reprogrammed"]) if "replan" in plan else "",
            f"{plan['coverage']['share']:.1%}" if "coverage" in plan else "",
            duration(seconds),
        ]


def main(scratch: Path) -> None:
    print_table(
        ["`isp:1`, forest, up", "status", "reprogrammed", "covered", "time"], change_rows(scratch)
    )
    headings = ["job", "paths", "status", "cost", "gap", "time", "memory"]
    for cases in (USUAL, LARGE, LONG):
        # A child's peak memory counts what it shares with this script, which swamps a small job's.
        width = len(headings) - (cases is not LARGE)
        print_table(headings[:width], (row[:width] for row in rows(cases, scratch)))
