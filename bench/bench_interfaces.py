"""Every feature through each interface that offers it. SEED picks other networks and programs."""
import contextlib
import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from http.client import HTTPConnection
from pathlib import Path
from timeit import timeit

from features import FEATURES, SIZES, Feature, Stage, write_job
from measure import P4SPAN, duration, median_seconds, print_table, time_once, time_p4span, time_page
from service_rig import Service

SEED = int(os.environ.get("SEED", 1))
INVALID = 1


def deploy(feature: Feature, stage: Stage, scratch: Path) -> None:
    """Writes the feature's job, and the bundles `old` and `new` where its action needs them."""
    job = {**feature.job(stage), **feature.settings}
    plan: list[str | Path] = [P4SPAN, "plan", write_job(stage, job), "--quiet", "-o"]
    if feature.change:
        subprocess.run([*plan, scratch / "old"], check=True)
        previous = stage.add("previous.json", (scratch / "old" / "plan.json").read_text())
        write_job(stage, {**job, **feature.change, "previous": previous})
    if feature.action in ("diff", "check", "failures"):
        subprocess.run([*plan, scratch / "new"], check=True)


def command_line(action: str, folder: Path, scratch: Path) -> float:
    job, new = folder / "job.json", scratch / "new"
    commands: dict[str, list[str | Path]] = {
        "topology": ["topology", folder / "network.graphml", "--json"],
        "plan": ["plan", job, "-o", scratch / "bundle"],
        "diff": ["diff", scratch / "old", new],
        "check": ["check", job, new / "plan.json"],
        "failures": ["check", job, new / "plan.json", "--failures"],
        "pareto": ["pareto", job],
    }
    statuses = (0, INVALID) if action == "failures" else (0,)
    return time_p4span(*commands[action], statuses=statuses).seconds


def batch(folder: Path, scratch: Path) -> float:
    def once() -> float:
        shutil.rmtree(scratch / "results", ignore_errors=True)
        timing = time_once(["batch", scratch / "batch.json", "-o", scratch / "results", "--quiet"])
        assert not timing.status
        return timing.seconds

    (scratch / "batch.json").write_text(json.dumps({"jobs": [str(folder / "job.json")]}))
    return median_seconds(once)


def fetch(connection: HTTPConnection, path: str, body: bytes | None = None) -> bytes:
    connection.request("POST" if body else "GET", path, body)
    reply = connection.getresponse()
    text = reply.read()
    assert reply.status == 200, text
    return text


def rest(action: str, folder: Path, connection: HTTPConnection) -> float:
    files = {file.name: file.read_text() for file in folder.iterdir()}
    body = json.dumps({**json.loads(files.pop("job.json")), "files": files}).encode()

    def submit(kind: str) -> str:
        job = json.loads(fetch(connection, f"/v1/jobs?wait=200&kind={kind}", body))
        assert job.get("status") in ("optimal", "feasible"), job
        return f"/v1/jobs/{job['id']}"

    planned = submit("plan") if action in ("diff", "check", "failures") else ""
    graph = files["network.graphml"].encode()
    actions: dict[str, Callable[[], bytes]] = {
        "topology": lambda: fetch(connection, "/v1/topologies?preview=true", graph),
        "plan": lambda: fetch(connection, submit("plan") + "/bundle.tar.gz"),
        "diff": lambda: fetch(connection, f"{planned}/diff"),
        "check": lambda: fetch(connection, f"{planned}/check", b"{}"),
        "failures": lambda: fetch(connection, f"{planned}/check", b'{"failures": true}'),
        "pareto": lambda: fetch(connection, submit("pareto") + "/frontier"),
    }
    return median_seconds(lambda: timeit(actions[action], number=1))


def rows(scratch: Path, server: Service) -> Iterator[list[object]]:
    folder = scratch / "job"
    for feature in FEATURES:
        action, times = feature.action, []
        for size in SIZES:
            deploy(feature, Stage(folder, size, SEED), scratch)
            with contextlib.closing(server.connect()) as connection:
                over_rest = rest(action, folder, connection)
            times.append([
                command_line(action, folder, scratch),
                over_rest,
                batch(folder, scratch) if action == "plan" else None,
                time_page(action, folder) if action != "diff" else None,  # part of a replan
            ])
        yield [feature.name, *(" / ".join(duration(seconds) for seconds in column if seconds)
                               for column in zip(*times))]


def main(scratch: Path) -> None:
    server = Service(scratch / "log", "serve", "--data", scratch / "data")
    try:
        print_table(["feature", "command line", "REST", "batch", "page"], rows(scratch, server))
    finally:
        server.stop()
