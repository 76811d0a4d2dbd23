"""From opening a job's link, with nothing cached, to its plan drawn in headless Chromium."""
import json
import statistics
import subprocess
from pathlib import Path

from measure import ROOT, duration, print_table

SWITCHES = {"clos:3,6,24": 33, "isp:1": 1008, "fat-tree:48": 2880, "isp:10": 10008}


def main(scratch: Path) -> None:
    seconds = json.loads(subprocess.check_output(["node", ROOT / "bench" / "page.js", *SWITCHES]))
    print_table(
        ["network", "switches", "median of five", "slowest"],
        ([f"`{name}`", f"{SWITCHES[name]:,}", duration(statistics.median(runs)),
          duration(max(runs))] for name, runs in seconds.items()))
