"""Real servers, workers and PostgreSQL clusters, for the service's benchmark and its tests."""
import contextlib
import http.client
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from measure import P4SPAN

T = TypeVar("T")

# The random forest of the DINC paper, on its Folded-Clos network.
FOREST: dict[str, Any] = {
    "segments": [
        {"id": 0, "needs": {"stage": 3, "memory": 3}},
        {"id": 1, "after": [0], "needs": {"stage": 2, "memory": 2}},
        {"id": 2, "after": [0, 1], "needs": {"stage": 1, "memory": 1}},
    ],
    "topology": "clos:3,6,24",
    "capacity": {"stage": 5, "memory": 5},
    "traffic": [{"from": "role:edge", "to": "role:core"}],
    "weights": {"copies": 2, "resources": 0, "hops": 1296},
}
FOREST_COST = 2664

# A plan is easy to find, and the best one takes long to prove.
SLOW: dict[str, Any] = {
    "segments": [{"id": n, "after": list(range(n)), "needs": {"stage": 3 + n}} for n in range(3)],
    "topology": "isp:1",
    "capacity": {"stage": 12},
    "traffic": [{"from": "*", "to": "*"}],
    "min_switches": 4,
    "gap": 0,
    "time_limit": 500,
}


def eventually(look: Callable[[], T | None], seconds: float = 120) -> T:
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError("it never happened")
        time.sleep(0.01)
    return found


class Service:
    """A `p4span serve` on a free loopback port, or a `p4span worker`. It logs to `log`."""

    def __init__(self, log: Path, command: str, *options: str | Path, **popen: Any) -> None:
        self.log, self.popen = log, popen
        listen = ["--listen", "127.0.0.1:0"] if command == "serve" else []
        self.words = [P4SPAN, command, *listen, *map(str, options)]
        self.start()

    def start(self) -> None:
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.words, stdout=subprocess.PIPE, stderr=log,
                                            text=True, **self.popen)
        assert self.process.stdout
        with self.process.stdout as output:
            banner = output.readline()
        if not banner:
            self.process.wait()
            raise RuntimeError(f"{self.words[1]} did not start: {self.log.read_text()[-2000:]}")
        self.port = int(banner.rsplit(":", 1)[1]) if "Listening" in banner else 0

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)

    def runners(self) -> list[int]:
        found = []
        for task in Path(f"/proc/{self.process.pid}/task").iterdir():
            with contextlib.suppress(OSError):
                found += [int(word) for word in (task / "children").read_text().split()]
        return found

    def stop(self, how: int = signal.SIGKILL) -> int:
        self.process.send_signal(how)
        return self.process.wait()


def exchange(connection: http.client.HTTPConnection, path: str, body: bytes | None = None,
             headers: dict[str, str] | None = None) -> tuple[int, Any]:
    connection.request("POST" if body else "GET", path, body, headers or {})
    reply = connection.getresponse()
    return reply.status, json.loads(reply.read())


class Sqlite:
    AUDIT = """CREATE TABLE endings (id text);
        CREATE TRIGGER audit AFTER UPDATE OF ended_at ON p4span_jobs
        BEGIN INSERT INTO endings VALUES (NEW.id); END"""

    def __init__(self, folder: Path) -> None:
        self.file = folder / "p4span.sqlite"
        self.options = ["--data", str(folder)]

    def run(self, script: str) -> None:
        with contextlib.closing(sqlite3.connect(self.file, timeout=60)) as database:
            database.executescript(script)

    def column(self, query: str) -> list[str]:
        with contextlib.closing(sqlite3.connect(self.file, timeout=60)) as database:
            return [str(row[0]) for row in database.execute(query)]


def postgres_programs() -> Path | None:
    on_path = shutil.which("initdb")
    found = [Path(on_path)] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].resolve().parent if found else None


class Postgres:
    """A cluster of its own in `folder`, reached only through a Unix socket there."""

    AUDIT = """CREATE TABLE endings (id text);
        CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NULL; END $$;
        CREATE TRIGGER audit AFTER UPDATE OF ended_at ON p4span_jobs
        FOR EACH ROW EXECUTE FUNCTION audit()"""

    def __init__(self, folder: Path, flushes: bool) -> None:
        self.folder, self.flushes = folder, flushes
        self.user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self.user:
            shutil.chown(folder, self.user)
        self.call("initdb", "-D", "data", "-U", "p4span", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.use("postgres")

    def call(self, program: str, *words: str) -> str:
        programs = postgres_programs()
        assert programs
        # No PGHOST or PGDATA of the user's may lead to another cluster.
        return subprocess.check_output([programs / program, *words], cwd=self.folder,
                                       user=self.user, env={"LC_ALL": "C"}, text=True)

    def use(self, database: str) -> None:
        self.url = f"postgresql:///{database}?host={self.folder}&port=5432&user=p4span"
        self.options = ["--database", self.url]

    def start(self) -> None:
        options = f"-h '' -k {self.folder} -c fsync={self.flushes}"
        self.call("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self) -> None:
        self.call("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def run(self, script: str) -> None:
        self.column(script)

    def column(self, query: str) -> list[str]:
        return self.call("psql", "-XAtq", "-d", self.url, "-c", query).split()


@contextlib.contextmanager
def postgres_cluster(flushes: bool = True) -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory(prefix="p4span-pg-") as folder:
        cluster = Postgres(Path(folder), flushes)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash()


def submit_despite_faults(servers: Sequence[Service], number: int) -> Any:
    """Sends one job, again and again with one key, until a server accepts it."""
    body = json.dumps(FOREST).encode()

    def attempt() -> Any:
        with contextlib.closing(random.choice(servers).connect()) as connection:
            with contextlib.suppress(OSError, http.client.HTTPException):
                status, job = exchange(connection, "/v1/jobs?wait=0.05", body,
                                       {"Idempotency-Key": f"job-{number}"})
                assert status in (200, 202, 503), job
                return job if status < 300 else None

    return eventually(attempt)


def kill_one(victim: Service, chance: random.Random) -> str:
    runners = victim.runners()
    if runners and chance.random() < 0.3:
        with contextlib.suppress(ProcessLookupError):
            os.kill(chance.choice(runners), signal.SIGKILL)
        return "runner"
    victim.stop()
    victim.start()
    return victim.words[1]


def storm(log: Path, store: Sqlite | Postgres, count: int) -> Counter[str]:
    """Runs jobs on two servers and three workers, which it keeps killing, and crashes PostgreSQL.

    Fails unless each job ends once, with the right plan: a trigger records every ending.
    """
    chance, tally = random.Random(1), Counter[str]()
    with contextlib.ExitStack() as stack:
        services = []
        for command, workers in [("serve", "0")] * 2 + [("worker", "1")] * 3:
            services.append(Service(log, command, *store.options, "--workers", workers))
            stack.callback(services[-1].stop)
        store.run(store.AUDIT)
        clients = stack.enter_context(ThreadPoolExecutor(4))
        ids: list[str] = []
        for first in range(0, count, 10):
            sent = [clients.submit(submit_despite_faults, services[:2], number)
                    for number in range(first, min(first + 10, count))]
            time.sleep(chance.uniform(0, 0.02))
            tally[kill_one(chance.choice(services), chance)] += 1
            if isinstance(store, Postgres) and first == count // 20 * 10:
                store.crash()
                store.start()
                tally["database"] += 1
            ids += [each.result()["id"] for each in sent]
        connection = stack.enter_context(contextlib.closing(services[0].connect()))
        for each in ids:
            _, job = exchange(connection, f"/v1/jobs/{each}?wait=200")
            _, plan = exchange(connection, f"/v1/jobs/{each}/plan")
            assert (job["state"], plan["cost"]) == ("done", FOREST_COST), job
            tally["rerun"] += job["attempts"] > 1
    assert len(set(ids)) == count
    assert sorted(store.column("SELECT id FROM p4span_jobs")) == sorted(ids)
    assert sorted(store.column("SELECT id FROM endings")) == sorted(ids)
    return tally
