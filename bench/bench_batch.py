"""Batches on all cores. ZOO, if set, is a folder with the Topology Zoo's GML files."""
import json
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measure import duration, print_table, time_once

FOREST = [
    {"id": 0, "needs": {"stage": 3, "memory": 3}},
    {"id": 1, "after": [0], "needs": {"stage": 2, "memory": 2}},
    {"id": 2, "after": [0, 1], "needs": {"stage": 1, "memory": 1}},
]


def batches() -> Iterator[tuple[str, object]]:
    yield "10 Clos fabrics, 10 capacities, 10 weights", {
        "common": {"segments": FOREST, "traffic": [{"from": "role:edge", "to": "role:core"}]},
        "matrix": {
            "topology": [f"clos:3,6,{edges}" for edges in range(8, 88, 8)],
            "capacity": [{"stage": free, "memory": free} for free in range(2, 12)],
            "weights": [{"hops": 2**power} for power in range(10)],
        },
    }
    if zoo := os.environ.get("ZOO"):
        yield "the Topology Zoo, all pairs", {
            "common": {"segments": FOREST, "capacity": {"stage": 6, "memory": 6},
                       "traffic": [{"from": "*", "to": "*"}], "min_switches": 2},
            "matrix": {"topology": [str(Path(zoo).resolve() / "*.gml")]},
        }


def rows(scratch: Path) -> Iterator[list[object]]:
    for number, (name, batch) in enumerate(batches()):
        file, results = scratch / "batch.json", scratch / f"results{number}"
        file.write_text(json.dumps(batch))
        first, again = (time_once(["batch", file, "-o", results, "--quiet"]) for _ in range(2))
        lines = (results / "summary.jsonl").read_text().splitlines()
        statuses = Counter(json.loads(line)["status"] for line in lines)
        outcomes = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
        yield [name, f"{len(lines):,}", outcomes, duration(first.seconds), duration(again.seconds)]


def main(scratch: Path) -> None:
    print_table(["batch", "jobs", "outcomes", "time", "run again"], rows(scratch))
