"""Seeded planning jobs: the DINC paper's programs and random ones, on generated networks."""
import json
import random
import subprocess
from typing import Any

from measure import P4SPAN

Job = dict[str, Any]

# Each segment's stages, memory and predecessors. The figures are those of DINC's artifact.
PROGRAMS: dict[str, list[tuple[int, int, list[int]]]] = {
    "forest": [(3, 3, []), (2, 2, [0]), (1, 1, [0, 1])],
    "forest6": [(1, 1, []), *[(1, 1, [0])] * 4, (1, 1, [1, 2, 3, 4])],
    "xgboost": [(1, 1, []), (2, 1, [0]), (2, 1, [1]), (1, 1, [2])],
    "pint": [(1, 1, []), (1, 1, [0]), (5, 5, [1]), (3, 3, [0, 2]), (1, 1, [3])],
    "svm": [(3, 1, []), (3, 1, [0]), (3, 1, [1])],
}
ENDS = {"up": ("edge", "core"), "down": ("core", "edge"), "any": ("edge", "edge")}


def segments(program: str | int, rng: random.Random) -> list[Job]:
    """One of PROGRAMS, or that many small segments that each follow up to two others."""
    parts = PROGRAMS[program] if isinstance(program, str) else [
        (1 + rng.randrange(3) // 2, 1 + rng.randrange(3) // 2, rng.sample(range(n), min(n, 2)))
        for n in range(program)
    ]
    return [
        {"id": n, "after": after, "needs": {"stage": stage, "memory": memory}}
        for n, (stage, memory, after) in enumerate(parts)
    ]


def mesh(switches: int, rng: random.Random) -> Job:
    """Each switch is linked to three random earlier ones, and every tenth is a `core` gateway."""
    return {
        "nodes": [{"id": n, "role": "edge" if n % 10 else "core"} for n in range(switches)],
        "links": [
            {"source": n, "target": other}
            for n in range(switches)
            for other in rng.sample(range(n), min(n, 3))
        ],
    }


def network(name: str, rng: random.Random) -> Job:
    """`mesh:SWITCHES`, or one of p4span's generators, written out as a user's file would be."""
    if name.startswith("mesh:"):
        return mesh(int(name.removeprefix("mesh:")), rng)
    graph = json.loads(subprocess.check_output([P4SPAN, "topology", name, "--json"]))
    return {
        "nodes": [{"id": node["id"], "role": node["role"]} for node in graph["nodes"]],
        "links": [{"source": link["source"], "target": link["target"]} for link in graph["links"]],
    }


def job(net: str, program: str | int, traffic: str, least: int, most: int, **settings: Any) -> Job:
    """Each switch has from `least` to `most` of each resource."""
    rng = random.Random(1)
    topology = network(net, rng)
    for node in topology["nodes"] if least < most else []:
        node["capacity"] = {name: rng.randint(least, most) for name in ("stage", "memory")}
    source, target = ENDS[traffic]
    return {
        "segments": segments(program, rng),
        "topology": topology,
        "capacity": {"stage": least, "memory": least},
        "traffic": [{"from": f"role:{source}", "to": f"role:{target}"}],
        "min_switches": 2,
        **settings,
    }
