"""`p4span plan` beside the DINC paper's ILP, which lists every path. Needs SciPy 1.9 or later."""
import importlib
import importlib.util
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench_planner import Case, describe
from measure import duration, print_table, time_p4span
from planner_jobs import Job, job

SECONDS_TO_SOLVE = 60
CASES = [
    Case("isp:1", "forest"),
    Case("isp:1", "xgboost", "down"),
    Case("isp:1", "forest", capacity=(3, 7)),
    Case("fat-tree:8", "forest", "any"),
    Case("mesh:200", 8, capacity=(8, 14)),
]
Route = tuple[int, ...]
# Its columns with their coefficients, and the least that they may add up to.
Row = tuple[frozenset[tuple[int, float]], float]


def routes(spec: Job) -> Iterator[Route]:
    """All the shortest paths between distinct ends of the job's one flow."""
    nodes = spec["topology"]["nodes"]
    index = {node["id"]: n for n, node in enumerate(nodes)}
    neighbours = defaultdict(set)
    for link in spec["topology"]["links"]:
        neighbours[index[link["source"]]].add(index[link["target"]])
        neighbours[index[link["target"]]].add(index[link["source"]])
    sources, targets = (
        {n for n, node in enumerate(nodes) if f"role:{node['role']}" == spec["traffic"][0][end]}
        for end in ("from", "to")
    )
    for source in sorted(sources):
        level: list[Route] = [(source,)]
        seen = {source}
        while level and not targets <= seen:
            level = [(*path, n) for path in level for n in neighbours[path[-1]] if n not in seen]
            seen.update(path[-1] for path in level)
            yield from (path for path in level if path[-1] in targets)


def model(spec: Job) -> tuple[list[float], set[Row]]:
    """Equations 6.2 to 6.4 of the thesis. Column `node * len(segments) + segment` is a copy."""
    segments, nodes, paths = spec["segments"], spec["topology"]["nodes"], list(routes(spec))
    width = len(segments)
    costs = [1.0 + sum(segment["needs"].values()) for _ in nodes for segment in segments]
    rows: set[Row] = set()
    for n, node in enumerate(nodes):
        for name, room in node.get("capacity", spec["capacity"]).items():
            rows.add((frozenset((n * width + s["id"], -s["needs"][name]) for s in segments), -room))
    for path in paths:
        rows.update((frozenset((n * width + s, 1) for n in path), 1) for s in range(width))
        for hop, n in enumerate(path):
            costs[n * width + width - 1] += hop / len(paths)
    for prefix in {path[:end] for path in paths for end in range(1, len(path) + 1)}:
        for segment in segments:
            for earlier in segment["after"]:
                met = [(n * width + earlier, 1) for n in prefix]
                rows.add((frozenset([*met, (prefix[-1] * width + segment["id"], -1)]), 0))
    return costs, rows


def solve(spec: Job) -> tuple[float, bool]:
    """The seconds to build and solve the model, and whether HiGHS finished."""
    optimize, sparse = map(importlib.import_module, ("scipy.optimize", "scipy.sparse"))
    start = time.perf_counter()
    costs, unordered = model(spec)
    rows = list(unordered)
    cells = [(value, r, column) for r, (terms, _) in enumerate(rows) for column, value in terms]
    values, *places = zip(*cells)
    matrix = sparse.csr_matrix((values, places), shape=(len(rows), len(costs)), dtype=float)
    result = optimize.milp(
        costs,
        constraints=optimize.LinearConstraint(matrix, [least for _, least in rows], float("inf")),
        integrality=[1] * len(costs),
        bounds=optimize.Bounds(0, 1),
        options={"time_limit": SECONDS_TO_SOLVE},
    )
    return time.perf_counter() - start, result.success


def rows(scratch: Path) -> Iterator[list[object]]:
    for case in CASES:
        spec = job(case.network, case.program, case.traffic, *case.capacity)
        (scratch / "job.json").write_text(json.dumps(spec))
        ours = time_p4span("plan", scratch / "job.json", "-o", scratch / "bundle").seconds
        theirs, is_solved = solve(spec)
        direct = duration(theirs) + ("" if is_solved else ", unsolved")
        yield [describe(case), duration(ours), direct, f"{theirs / ours:.0f}"]


def main(scratch: Path) -> None:
    if importlib.util.find_spec("scipy"):
        print_table(["job", "p4span", "direct ILP", "ratio"], rows(scratch))
    else:
        print("Skipped: SciPy is not installed.\n")
