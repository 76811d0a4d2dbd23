"""The service on both stores: latency, throughput, health under load, memory and faults."""
import contextlib
import json
import os
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import duration, print_table
from service_rig import (FOREST, FOREST_COST, SLOW, Postgres, Service, Sqlite, eventually, exchange,
                         postgres_cluster, postgres_programs, storm)

CLIENTS = 8
WORKERS = len(os.sched_getaffinity(0))


def plan_forests(server: Service, count: int) -> list[float]:
    """The seconds that each job took, one after another on one connection."""
    body, times = json.dumps(FOREST).encode(), []
    with contextlib.closing(server.connect()) as connection:
        for _ in range(count):
            start = time.perf_counter()
            status, job = exchange(connection, "/v1/jobs?wait=60", body)
            times.append(time.perf_counter() - start)
            assert (status, job["cost"]) == (200, FOREST_COST), job
    return times


def plan_at_once(server: Service, count: int) -> None:
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(plan_forests, [server] * CLIENTS, [count // CLIENTS] * CLIENTS))


def resident_megabytes(server: Service) -> float:
    """Of the server and its runners."""
    pages = sum(int(Path(f"/proc/{process}/statm").read_text().split()[1])
                for process in [server.process.pid, *server.runners()])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def processor_seconds(server: Service) -> float:
    """Of the server and its runners, past and present."""
    ticks = sum(int(field) for process in [server.process.pid, *server.runners()]
                for field in Path(f"/proc/{process}/stat").read_text().split()[13:17])
    return ticks / os.sysconf("SC_CLK_TCK")


def health_while_busy(server: Service) -> list[float]:
    times = []
    with contextlib.closing(server.connect()) as connection:
        for _ in range(WORKERS):
            _, job = exchange(connection, "/v1/jobs", json.dumps(SLOW).encode())
            eventually(lambda: "progress" in exchange(connection, f"/v1/jobs/{job['id']}")[1])
    for _ in range(1000):
        with contextlib.closing(server.connect()) as connection:
            start = time.perf_counter()
            assert exchange(connection, "/healthz")[0] == 200
            times.append(time.perf_counter() - start)
        time.sleep(0.002)
    with contextlib.closing(server.connect()) as connection:
        _, page = exchange(connection, f"/v1/jobs?limit={WORKERS}")
    assert all(job["state"] == "running" for job in page["jobs"]), "the slow jobs ended early"
    return times


def percentile_99(times: list[float]) -> str:
    return duration(statistics.quantiles(times, n=100)[-1])


def load_row(name: str, server: Service) -> list[object]:
    times = plan_forests(server, 500)
    plan_at_once(server, 1000)
    memory, work, start = resident_megabytes(server), processor_seconds(server), time.perf_counter()
    plan_at_once(server, 10000)
    rate = 10000 / (time.perf_counter() - start)
    return [name, duration(statistics.median(times)), percentile_99(times), f"{rate:.0f}",
            duration((processor_seconds(server) - work) / 10000),
            f"{memory:.1f} MB, {resident_megabytes(server):.1f} MB",
            percentile_99(health_while_busy(server))]


def stores(folder: Path) -> Iterator[tuple[str, Sqlite | Postgres]]:
    yield "SQLite", Sqlite(folder)
    if not postgres_programs():
        print("PostgreSQL is not installed, so it is left out.")
        return
    with postgres_cluster() as cluster:
        yield "PostgreSQL", cluster


def load_rows(scratch: Path) -> Iterator[list[object]]:
    for name, store in stores(scratch / "load"):
        server = Service(scratch / "log", "serve", *store.options)
        try:
            yield load_row(name, server)
        finally:
            server.stop()


def fault_rows(scratch: Path) -> Iterator[list[object]]:
    for name, store in stores(scratch / "faults"):
        tally = storm(scratch / "log", store, 1000)
        yield [name, *(tally[key] for key in ("serve", "worker", "runner", "database", "rerun"))]


def main(scratch: Path) -> None:
    print(f"The `forest` job over `?wait=`, with {WORKERS} workers.\n")
    print_table(["store", "median", "99th percentile", f"jobs a second, {CLIENTS} clients",
                 "p4span's CPU time a job", "memory before and after 10,000 jobs",
                 "`/healthz` when busy, 99th percentile"], load_rows(scratch))
    print("1,000 jobs under `kill -9`, each checked to end once with the right plan.\n")
    print_table(["store", "servers killed", "workers killed", "runners killed", "database crashes",
                 "jobs started again"], fault_rows(scratch))
