"""What the benchmarks share: the command under test, timing and tables."""
import os
import statistics
import subprocess
import time
from collections.abc import Iterable, Sequence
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


def time_p4span(*arguments: str | Path, statuses: Sequence[int] = (0,)) -> Timing:
    """The whole command: the median of up to five runs, fewer once they have taken 3 s."""
    runs: list[Timing] = []
    while len(runs) < 5 and sum(run.seconds for run in runs) < 3:
        runs.append(time_once(arguments))
        if runs[-1].status not in statuses:
            raise SystemExit(f"p4span {arguments[0]} exited with {runs[-1].status}")
    seconds = statistics.median(run.seconds for run in runs)
    return Timing(seconds, max(run.peak_megabytes for run in runs), runs[-1].status)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is measured."""
    print(f"| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
