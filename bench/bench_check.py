"""`p4span check` on a deployed plan: as it stands, with a link down, and under every failure."""
import json
from collections.abc import Iterator
from pathlib import Path

from measure import duration, print_table, time_p4span
from planner_jobs import job

CASES = [("isp:1", "forest", "up"), ("isp:1", "xgboost", "down"), ("fat-tree:16", "forest", "any")]
CHECKED = (0, 1)


def rows(folder: Path) -> Iterator[list[object]]:
    for network, program, traffic in CASES:
        planned = job(network, program, traffic, 5, 5)
        links = planned["topology"]["links"]
        (folder / "job.json").write_text(json.dumps(planned))
        time_p4span("plan", folder / "job.json", "-o", folder / "bundle")
        check = ["check", str(folder / "job.json"), str(folder / "bundle" / "plan.json")]
        options: list[list[str]] = [[], ["--down", "{source}:{target}".format(**links[0])],
                                    ["--only", "link"], ["--failures"]]
        times = [duration(time_p4span(*(check + each), statuses=CHECKED).seconds)
                 for each in options]
        yield [f"`{network} {program}`", f"{len(links):,}", *times]


def main(scratch: Path) -> None:
    headings = ["job", "links", "check", "one link down", "every link", "every link and switch"]
    print_table(headings, rows(scratch))
