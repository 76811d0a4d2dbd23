"""A job for each feature, at three sizes, on a seeded network of metro rings."""
import json
import random
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from bench_models import boosted_trees
from bench_slicer import forest
from measure import ROOT
from planner_jobs import Job, segments

EXAMPLES = ROOT / "examples"
RING, ACCESS_TO_A_RING = 6, 44
SMALL_NETWORK = 1


class Size(NamedTuple):
    rings: int
    tables: int
    trees: int


SIZES = [Size(SMALL_NETWORK, 20, 4), Size(20, 260, 20), Size(200, 2600, 200)]


class Stage:
    """A folder that holds a job's files, and nothing else."""

    def __init__(self, folder: Path, size: Size, seed: int) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        self.folder, self.size, self.rng = folder, size, random.Random(seed)

    def add(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name

    def example(self, path: str) -> str:
        return self.add(path.replace("/", "-"), (EXAMPLES / path).read_text())


def metro_rings(rings: int, rng: random.Random) -> str:
    """GraphML. Access switches hang from one or two switches of a ring, and it from two cores."""
    cores = [f"core{n}" for n in range(4 + rings // 10)]
    roles = dict.fromkeys(cores, "core")
    links = [(core, other, rng.choice((10, 20)))
             for n, core in enumerate(cores) for other in rng.sample(cores[:n], min(n, 3))]
    for ring in range(rings):
        metros = [f"metro{ring}-{n}" for n in range(RING)]
        roles |= dict.fromkeys(metros, "metro")
        links += [(metro, metros[n - 1], 10) for n, metro in enumerate(metros)]
        links += [(metro, core, 20) for metro, core in zip(metros[::3], rng.sample(cores, 2))]
        for access in (f"access{ring}-{n}" for n in range(ACCESS_TO_A_RING)):
            roles[access] = "access"
            links += [(access, metro, 100) for metro in rng.sample(metros, rng.choice((1, 2, 2)))]
    return "\n".join([
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="r" for="node" attr.name="role" attr.type="string"/>',
        '<key id="c" for="edge" attr.name="cost" attr.type="double"/>',
        '<graph edgedefault="undirected">',
        *(f'<node id="{name}"><data key="r">{role}</data></node>' for name, role in roles.items()),
        *(f'<edge source="{a}" target="{b}"><data key="c">{cost}</data></edge>'
          for a, b, cost in links),
        "</graph></graphml>"])


def network(stage: Stage, room: int, rings: int | None = None) -> Job:
    graph = metro_rings(rings or stage.size.rings, stage.rng)
    return {"topology": stage.add("network.graphml", graph),
            "capacity": {"stage": room, "memory": room},
            "traffic": [{"from": "role:access", "to": "role:core"}]}


def placement(stage: Stage) -> Job:
    return {**network(stage, 4), "segments": segments(6, stage.rng)}


def marked(stage: Stage) -> Job:
    return {**network(stage, 5), "program": stage.example("classifier/classifier.p4"),
            "entries": stage.example("classifier/entries.txt"), "unfinished": "forward"}


def over_a_base(stage: Stage) -> Job:
    job = {**network(stage, 8), "base": "builtin:l2", "forwarding": {}, "unfinished": "forward"}
    return {**job, "model": {"file": stage.example("forest/forest.json")}}


def for_tofino(stage: Stage) -> Job:
    model = {"file": stage.example("forest/forest.json"), "target": "tna"}
    return {**network(stage, 8), "model": model, "unfinished": "forward"}


def unmarked(stage: Stage) -> Job:
    job = marked(stage)
    lines = (stage.folder / job["program"]).read_text().splitlines()
    marks = [n for n, line in enumerate(lines) if "@!" in line]
    for n in marks:
        lines[n] = {marks[0]: "// @!auto!@", marks[-1]: "// @!end!@"}.get(n, "")
    stage.add(job["program"], "\n".join(lines))
    return job


def two_programs(stage: Stage) -> Job:
    programs = [{"name": name, "segments": segments(4, stage.rng)} for name in ("one", "two")]
    return {**network(stage, 6), "programs": programs}


def best_effort(stage: Stage) -> Job:
    job = placement(stage)
    full = [f"metro{ring}-{n}" for ring in range(0, stage.size.rings, 2) for n in (0, 1, 2)]
    return {**job, "coverage": "max", "switches": dict.fromkeys(full, {"capacity": {"stage": 0}})}


def long_program(stage: Stage) -> Job:
    return {**network(stage, 24, SMALL_NETWORK), "unfinished": "forward",
            "program": stage.add("long.p4", forest(stage.size.tables))}


def large_model(stage: Stage) -> Job:
    model = stage.add("model.json", boosted_trees(stage.rng, stage.size.trees, 8, 8))
    return {**network(stage, 8 + stage.size.trees, SMALL_NETWORK), "unfinished": "forward",
            "model": {"file": model, "bits": 8}}


class Feature(NamedTuple):
    name: str
    job: Callable[[Stage], Job]
    action: str = "plan"
    settings: Job = {}
    # What changes once the job is deployed. The action is then on a replan.
    change: Job = {}


LOST_ROOM = {"switches": {"core0": {"capacity": {"stage": 2}}}}
FEATURES = [
    Feature("Read a topology", placement, "topology"),
    Feature("Place six segments", placement),
    Feature("Plan a marked program", marked),
    Feature("The same, with `verify`", marked, settings={"verify": True}),
    Feature("Slice automatically", unmarked),
    Feature("A model over a base", over_a_base),
    Feature("A model for Tofino", for_tofino),
    Feature("A long program†", long_program),
    Feature("A large model†", large_model),
    Feature("Two programs", two_programs),
    Feature("Survive a link", placement, settings={"survive": "link"}),
    Feature("Best effort", best_effort),
    Feature("Replan, with a rollout", marked, change=LOST_ROOM),
    Feature("Diff", marked, "diff", change=LOST_ROOM),
    Feature("Check", marked, "check"),
    Feature("Try every failure", marked, "failures"),
    Feature("Trade-offs", placement, "pareto"),
]


def write_job(stage: Stage, job: Job) -> Path:
    return stage.folder / stage.add("job.json", json.dumps(job))
