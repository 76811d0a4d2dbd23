"""Every feature through each interface that offers it. SEED picks other networks and programs."""
import contextlib
import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from features import FEATURES, SIZES, Feature, Stage, write_job
from measure import P4SPAN, ROOT, duration, median_seconds, print_table, time_p4span
from service_rig import Service, exchange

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
        start = time.perf_counter()
        subprocess.run([P4SPAN, "batch", scratch / "batch.json", "-o", scratch / "results"],
                       check=True, capture_output=True)
        return time.perf_counter() - start

    (scratch / "batch.json").write_text(json.dumps({"jobs": [str(folder / "job.json")]}))
    return median_seconds(once)


def rest(action: str, folder: Path, server: Service) -> float:
    files = {file.name: file.read_text() for file in folder.iterdir()}
    body = json.dumps({**json.loads(files.pop("job.json")), "files": files}).encode()

    def fetch(path: str, sent: bytes | None = None) -> None:
        connection.request("POST" if sent else "GET", path, sent)
        reply = connection.getresponse()
        text = reply.read()
        assert reply.status == 200, text

    def submit(kind: str) -> str:
        _, job = exchange(connection, f"/v1/jobs?wait=200&kind={kind}", body)
        assert job.get("status") in ("optimal", "feasible"), job
        return f"/v1/jobs/{job['id']}"

    def once() -> float:
        start = time.perf_counter()
        actions[action]()
        return time.perf_counter() - start

    actions = {
        "topology": lambda: fetch("/v1/topologies?preview=true", files["network.graphml"].encode()),
        "plan": lambda: fetch(submit("plan") + "/bundle.tar.gz"),
        "diff": lambda: fetch(f"{planned}/diff"),
        "check": lambda: fetch(f"{planned}/check", b"{}"),
        "failures": lambda: fetch(f"{planned}/check", b'{"failures": true}'),
        "pareto": lambda: fetch(submit("pareto") + "/frontier"),
    }
    with contextlib.closing(server.connect()) as connection:
        planned = submit("plan") if action in ("diff", "check", "failures") else ""
        return median_seconds(once)


def page(action: str, folder: Path) -> float:
    script = ROOT / "bench" / "page_action.js"
    return float(subprocess.check_output(["node", script, action, folder]))


def rows(scratch: Path, server: Service) -> Iterator[list[object]]:
    folder = scratch / "job"
    for feature in FEATURES:
        action, times = feature.action, []
        for size in SIZES:
            deploy(feature, Stage(folder, size, SEED), scratch)
            times.append([
                command_line(action, folder, scratch),
                rest(action, folder, server),
                batch(folder, scratch) if action == "plan" else None,
                page(action, folder) if action != "diff" else None,  # a replan's page shows it
            ])
        yield [feature.name, *(" / ".join(duration(seconds) for seconds in column if seconds)
                               for column in zip(*times))]


def main(scratch: Path) -> None:
    server = Service(scratch / "log", "serve", "--data", scratch / "data")
    try:
        print_table(["feature", "command line", "REST", "batch", "page"], rows(scratch, server))
    finally:
        server.stop()
