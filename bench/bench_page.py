"""From opening a job's link, with nothing cached, to its plan drawn in headless Chromium."""
import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import duration, print_table, time_page
from planner_jobs import job

NETWORKS = ["clos:3,6,24", "isp:1", "fat-tree:48", "isp:10"]


def rows(scratch: Path) -> Iterator[list[object]]:
    for name in NETWORKS:
        forest = job(name, "forest", "up", 5, 5)
        (scratch / "job.json").write_text(json.dumps(forest))
        runs = [time_page("open", scratch) for _ in range(5)]
        yield [f"`{name}`", f"{len(forest['topology']['nodes']):,}",
               duration(statistics.median(runs)), duration(max(runs))]


def main(scratch: Path) -> None:
    print_table(["network", "switches", "median of five", "slowest"], rows(scratch))
