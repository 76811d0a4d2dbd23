"""Compiling trained models: entries against Planter's, time, and Clustreams' back-off."""
import json
import random
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy
from scipy.cluster.vq import kmeans2

from measure import ROOT, duration, print_table, time_once, time_p4span

PLANTER_ENTRIES = {"tree-6": 140575, "forest-6x4": 2042, "forest-9x5": 55269, "xgboost-6x4": 697454}
BACKOFFS = range(7)
SEEDS = range(3)
CELLS = 100000
FEATURES = 5


def report_in(folder: Path) -> Any:
    return json.loads((folder / "report.json").read_text())


def against_planter(scratch: Path) -> Iterator[list[object]]:
    ratios = []
    for name, planter in PLANTER_ENTRIES.items():
        model = ROOT / "bench" / "models" / f"{name}.json"
        timing = time_p4span("model", model, "--bits", "8", "-o", scratch / "out")
        report = report_in(scratch / "out")
        ratios.append(planter / report["entries"])
        yield [name, f"{planter:,}", f"{report['entries']:,}", f"1/{ratios[-1]:,.1f}",
               report["stages"], duration(timing.seconds)]
    yield ["geometric mean", "", "", f"1/{statistics.geometric_mean(ratios):,.1f}", "", ""]


def full_tree(generator: random.Random, depth: int, features: int, bits: int) -> dict[str, Any]:
    """In XGBoost's form. Each threshold lies within its node's box, so every leaf is reached."""
    boxes = [[(0, 2 ** bits)] * features]
    indices, conditions = [], []
    splits = 2 ** depth - 1
    for box in (boxes[node] for node in range(splits)):
        feature = generator.choice([f for f, (low, high) in enumerate(box) if high - low > 3])
        low, high = box[feature]
        at = generator.randint(low + (high - low) // 4, high - (high - low) // 4)
        indices.append(feature)
        conditions.append(float(at))
        boxes += [[*box[:feature], part, *box[feature + 1:]] for part in ((low, at), (at, high))]
    leaves = [-1] * (splits + 1)
    values = [generator.uniform(-1, 1) for _ in leaves]
    nodes = range(2 * splits + 1)
    unread = ("base_weights", "loss_changes", "sum_hessian", "parents", "split_type")
    return {"left_children": [*nodes[1::2], *leaves], "right_children": [*nodes[2::2], *leaves],
            "split_indices": indices + [0] * len(leaves), "split_conditions": conditions + values,
            "default_left": [0] * len(nodes),
            **{key: [round(generator.random(), 7) for _ in nodes] for key in unread}}


def boosted_trees(generator: random.Random, trees: int, depth: int, bits: int) -> str:
    """The text of an XGBoost file, for five features."""
    forest = {"trees": [full_tree(generator, depth, FEATURES, bits) for _ in range(trees)],
              "tree_info": [0] * trees}
    return json.dumps({"learner": {
        "objective": {"name": "binary:logistic"},
        "learner_model_param": {"num_feature": str(FEATURES), "base_score": "[5E-1]"},
        "gradient_booster": {"name": "gbtree", "model": forest}}})


def large_models(scratch: Path) -> Iterator[list[object]]:
    for bits in 8, 16, 32:
        (scratch / "large.json").write_text(boosted_trees(random.Random(bits), 200, 8, bits))
        for mapping in "encode", "direct":
            timing = time_p4span("model", scratch / "large.json", "--bits", str(bits),
                                 "--mapping", mapping, "-o", scratch / "out")
            yield [bits, mapping, f"{report_in(scratch / 'out')['entries']:,}",
                   duration(timing.seconds), f"{timing.peak_megabytes:.0f} MB"]


def quadtree(scratch: Path, clusters: int, features: int, backoff: int) -> str:
    """K-means on uniform points, of which the share decided is the share of the space."""
    shares, entries = [], []
    for seed in SEEDS:
        points = numpy.random.default_rng(seed).integers(256, size=(2500, features))
        centres, _ = kmeans2(points.astype(float), points[:clusters].astype(float), iter=50)
        (scratch / "centres.json").write_text(json.dumps({
            "p4span_model": 1, "type": "centres", "features": features,
            "classes": list(range(clusters)), "centres": centres.tolist()}))
        if time_once(["model", scratch / "centres.json", "--bits", "8", "--mapping", "quadtree",
                      "--set", f"backoff={backoff}", "--set", f"cells={CELLS}",
                      "-o", scratch / "out"]).status:
            raise SystemExit("p4span model failed")
        report = report_in(scratch / "out")
        shares.append(report["decided_space"])
        entries.append(report["tables"]["cells"])
    limited = "†" if CELLS in entries else ""
    return f"{statistics.mean(shares):.1%}, {statistics.mean(entries):,.0f}{limited}"


def main(scratch: Path) -> None:
    print_table(["model", "Planter's entries", "entries", "ratio", "stages", "time"],
                against_planter(scratch))
    print_table(["feature bits", "200 trees of depth 8", "entries", "time", "memory"],
                large_models(scratch))
    print_table(["K", "D", *(f"back-off {backoff}" for backoff in BACKOFFS)],
                ([clusters, features, *(quadtree(scratch, clusters, features, b) for b in BACKOFFS)]
                 for clusters in (2, 3) for features in (2, 3, 4, 5)))
