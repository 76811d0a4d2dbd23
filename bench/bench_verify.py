"""Verifying the classifier example's bundle, on fabrics of growing size."""
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import P4SPAN, ROOT, duration, print_table, time_p4span

EXAMPLE = ROOT / "examples" / "classifier"

# The topology, the two ends of its traffic, and the fewest switches on a path that counts.
NETWORKS = [
    ("fat-tree:4", "role:edge", "role:edge", 3),
    ("fat-tree:16", "role:edge", "role:edge", 3),
    ("fat-tree:48", "role:edge", "role:edge", 3),
    ("isp:1", "*", "*", 6),
]


def rows(scratch: Path) -> Iterator[list[object]]:
    job, bundle = scratch / "job.json", scratch / "bundle"
    for topology, source, target, min_switches in NETWORKS:
        settings = {
            "program": str(EXAMPLE / "classifier.p4"),
            "entries": str(EXAMPLE / "entries.txt"),
            "topology": topology,
            "capacity": {"stage": 5, "memory": 7},
            "traffic": [{"from": source, "to": target}],
            "min_switches": min_switches,
            "unfinished": "forward",
            "gap": 0.5,
            "time_limit": 30,
        }
        job.write_text(json.dumps(settings))
        subprocess.run([P4SPAN, "plan", job, "-o", bundle, "--quiet"], check=True)
        plan = json.loads((bundle / "plan.json").read_text())
        result = json.loads(subprocess.check_output([P4SPAN, "verify", job, bundle, "--json"]))
        timing = time_p4span("verify", job, bundle)
        counts = [len(plan["switches"]), plan["metrics"]["paths"]]
        counts += [result["sequences"], result["packets"]]
        yield [
            f"`{topology}`",
            *(f"{count:,}" for count in counts),
            duration(timing.seconds),
            f"{timing.peak_megabytes:.0f} MB",
        ]


def main(scratch: Path) -> None:
    headings = ["network", "switches", "paths", "sequences", "packets", "`verify`", "memory"]
    print_table(headings, rows(scratch))
