"""What the benchmarks share: the command under test, timing and tables."""
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
P4SPAN = os.environ.get("P4SPAN", str(ROOT / "build" / "p4span"))


@dataclass
class Timing:
    seconds: float
    peak_megabytes: float
    status: int


def time_once(arguments: Sequence[str | Path]) -> Timing:
    start = time.perf_counter()
    process = subprocess.Popen([P4SPAN, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Timing(time.perf_counter() - start, usage.ru_maxrss / 1024, process.returncode)


def median_seconds(once: Callable[[], float]) -> float:
    """Of up to five runs, and fewer once they have taken 3 s."""
    runs: list[float] = []
    while len(runs) < 5 and sum(runs) < 3:
        runs.append(once())
    return statistics.median(runs)


def time_p4span(*arguments: str | Path, statuses: Sequence[int] = (0,)) -> Timing:
    """The whole command, several times."""
    runs: list[Timing] = []

    def once() -> float:
        runs.append(time_once(arguments))
        if runs[-1].status not in statuses:
            raise SystemExit(f"p4span {arguments[0]} exited with {runs[-1].status}")
        return runs[-1].seconds

    seconds = median_seconds(once)
    return Timing(seconds, max(run.peak_megabytes for run in runs), runs[-1].status)


def time_page(action: str, folder: Path) -> float:
    """One run of an action of page_action.js, on the job in the folder."""
    script = ROOT / "bench" / "page_action.js"
    return float(subprocess.check_output(["node", script, action, folder], timeout=300))


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is measured."""
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
