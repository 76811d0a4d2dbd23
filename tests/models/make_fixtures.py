#!/usr/bin/env python3
"""Trains the models that the tests use, and records each library's own predictions.

    make_fixtures.py [FOLDER [ROWS]]

Needs scikit-learn, xgboost, lightgbm, skl2onnx and onnxmltools. Each NAME-BITS.EXTENSION gets a
NAME-BITS.EXTENSION.csv: rows of features, then what `predict` said, or the values that `transform`
gave. Tree models also get rows on both sides of every threshold. Without a FOLDER, this also
writes the models in bench/models/ and examples/forest/.
"""
import json
import re
import sys
import warnings
from pathlib import Path

import lightgbm
import numpy as np
import onnxmltools
import skl2onnx
import xgboost
from onnxmltools.convert.common.data_types import FloatTensorType
from scipy.sparse import csr_matrix
from sklearn import cluster, decomposition, ensemble, linear_model, naive_bayes, neighbors, svm
from sklearn import neural_network, preprocessing, tree
from sklearn.datasets import make_classification
from sklearn.pipeline import make_pipeline

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.path.insert(0, str(ROOT / "models"))
from export_sklearn import export  # noqa: E402

FOLDER = Path(sys.argv[1]) if len(sys.argv) > 1 else HERE / "fixtures"
TEST_ROWS = int(sys.argv[2]) if len(sys.argv) > 2 else 60
TRAINING_ROWS = 1500
RANDOM = np.random.default_rng(0)


class Data:
    def __init__(self, bits, classes, features=4):
        x, y = make_classification(TRAINING_ROWS + TEST_ROWS, features, n_informative=features,
                                   n_redundant=0, n_classes=classes, n_clusters_per_class=1,
                                   flip_y=0.1, random_state=bits + classes)
        self.bits, self.top = bits, 2 ** bits - 1
        x = np.round(preprocessing.minmax_scale(x) * self.top)
        self.x, self.y, self.test = x[:TRAINING_ROWS], y[:TRAINING_ROWS], x[TRAINING_ROWS:]


def splits(path):
    """For each tree in the file: children, features and thresholds, with a leaf's child below 0."""
    text = path.read_text()
    if path.suffix == ".txt":
        keys = "left_child", "right_child", "split_feature", "threshold"
        columns = [re.findall(f"(?m)^{key}=(.*)", text) for key in keys]
        return [[np.array(line.split(), float) for line in lines] for lines in zip(*columns)]
    form = json.loads(text)
    if "learner" in form:
        booster = form["learner"]["gradient_booster"]
        keys = "left_children", "right_children", "split_indices", "split_conditions"
        trees = booster.get("gbtree", booster)["model"]["trees"]
    else:
        keys, trees = ("left", "right", "feature", "threshold"), form.get("trees", [])
    return [[t[key] for key in keys] for t in trees]


def boundary_rows(path, data, unscale):
    """Rows that reach each split, with its feature at the whole numbers where it can flip."""
    rows = []
    for left, right, features, thresholds in splits(path):
        stack = [(0, np.zeros(data.x.shape[1]), np.full(data.x.shape[1], float(data.top)))]
        while stack and len(left):
            node, low, high = stack.pop()
            if node < 0 or (left[node] < 0 and path.suffix != ".txt"):
                continue
            feature = int(features[node])
            at = min(unscale(feature, thresholds[node]), data.top)
            edges = [at]
            if data.bits > 24 and path.suffix != ".txt":  # where the cast to float32 flips
                near = np.float32(at)
                edges = [(float(near) + float(np.nextafter(near, way))) / 2
                         for way in (np.float32(0), np.float32(np.inf))]
            row = np.round(RANDOM.uniform(np.minimum(low, high), high))
            for value in {np.floor(edge) + step for edge in edges for step in (-1, 0, 1)}:
                rows.append(np.where(np.arange(len(row)) == feature, value, row))
            below, above = high.copy(), low.copy()
            below[feature], above[feature] = at, at
            stack += [(int(left[node]), low, below), (int(right[node]), above, high)]
    return np.clip(rows, 0, data.top).reshape(-1, data.x.shape[1])


def save(model, path):
    if isinstance(model, xgboost.XGBModel):
        model.save_model(path)
    elif isinstance(model, lightgbm.LGBMModel):
        model.booster_.save_model(path)
        path.write_text(path.read_text().split("end of trees")[0] + "end of trees\n")
    else:
        export(model, path)


def save_onnx(model, data, path):
    inputs = [("x", FloatTensorType([None, data.x.shape[1]]))]
    if isinstance(model, xgboost.XGBModel):
        graph = onnxmltools.convert_xgboost(model, initial_types=inputs)
    elif isinstance(model, lightgbm.LGBMModel):
        graph = onnxmltools.convert_lightgbm(model, initial_types=inputs)
    else:
        graph = skl2onnx.to_onnx(model, data.x[:1].astype(np.float32))
    graph.graph.name = "model"  # the converters make up a random one
    path.write_bytes(graph.SerializeToString())


def write_rows(path, rows, answers):
    lines = ["".join(f"{value:.0f}," for value in row) + " ".join(map(str, np.atleast_1d(answer)))
             for row, answer in zip(rows, answers)]
    Path(f"{path}.csv").write_text("\n".join(lines) + "\n")


def case(name, model, data, onnx=False, answer=None, target=None, **fit):
    model.fit(data.x, data.y if target is None else target, **fit)
    ending = "txt" if name.startswith("lightgbm") else "json"
    path = FOLDER / f"{'onnx-' if onnx else ''}{name}-{data.bits}.{ending}"
    save(model, path)
    scaler = model[0] if hasattr(model, "steps") else None

    def unscale(feature, value):
        row = np.full((1, data.x.shape[1]), value)
        return (scaler.inverse_transform(row) if scaler else row)[0, feature]

    corners = [np.zeros(data.x.shape[1]), np.full(data.x.shape[1], data.top)]
    rows = np.vstack([data.test, corners, boundary_rows(path, data, unscale)])
    if onnx:
        path.unlink()
        path = path.with_suffix(".onnx")
        save_onnx(model, data, path)
    write_rows(path, rows, (answer or model.predict)(rows))


def forest(**settings):
    return ensemble.RandomForestClassifier(**{"n_estimators": 4, "max_depth": 3, "random_state": 0}
                                           | settings)


def boosted(**settings):
    return xgboost.XGBClassifier(**{"n_estimators": 3, "max_depth": 2, "learning_rate": 0.9}
                                 | settings)


def light(**settings):
    return lightgbm.LGBMClassifier(**{"n_estimators": 3, "num_leaves": 4, "learning_rate": 0.7,
                                      "verbose": -1} | settings)


def scaled(model, scaler=preprocessing.StandardScaler):
    return make_pipeline(scaler(), model)


def thirds(classes):
    """Leaves of few samples, and rows where only the rounding of their sum picks the class."""
    data = Data(8, classes)
    data.x, data.y = data.x[:40], RANDOM.integers(classes, size=40)
    model = forest(max_depth=None, n_estimators=6, min_samples_leaf=2).fit(data.x, data.y)
    rows = RANDOM.integers(256, size=(200000, 4)).astype(float)
    second, best = np.sort(model.predict_proba(rows))[:, -2:].T
    close = best - second < 1e-12
    data.test = np.vstack([rows[close & (best > second)][:30], rows[close][:30]])
    case(f"forest-thirds{classes}", model, data)
    case(f"forest-thirds{classes}", model, data, onnx=True)


def tree_cases():
    for bits in 8, 16, 32:
        for classes in 2, 3:
            data = Data(bits, classes)
            case(f"tree{classes}", tree.DecisionTreeClassifier(max_depth=4, random_state=0), data)
            case(f"forest{classes}", forest(), data)
            case(f"xgboost{classes}", boosted(), data)
            case(f"lightgbm{classes}", light(), data)
        case("isolation", ensemble.IsolationForest(n_estimators=3, max_samples=16, max_features=3,
                                                   contamination=0.3, random_state=0), data)
    two, three = Data(8, 2), Data(8, 3)
    case("forest-scaled", scaled(forest()), three)
    case("forest-labels", forest(), three, target=np.array(["web", "dns", "voice"])[three.y])
    case("gradient", ensemble.GradientBoostingClassifier(n_estimators=3, max_depth=2,
                                                         random_state=0), three)
    case("xgboost-dart", boosted(booster="dart", rate_drop=0.5, n_estimators=5), two)
    case("xgboost-parallel", boosted(num_parallel_tree=2, subsample=0.5, n_estimators=2), three)
    case("xgboost-stopped", boosted(n_estimators=30, learning_rate=2, early_stopping_rounds=3), two,
         eval_set=[(two.x[:99], two.y[:99])], verbose=False)
    case("xgboost-values", xgboost.XGBRegressor(n_estimators=3, max_depth=2), three)
    case("lightgbm-averaged", light(boosting_type="rf", subsample=0.5, subsample_freq=1), two)
    sparse = Data(8, 2)
    for rows in sparse.x, sparse.test:
        rows[rows > 170] = 0
    case("lightgbm-zeros", light(zero_as_missing=True, num_leaves=6), sparse)
    few = Data(8, 3)
    few.x, few.y = few.x[:40], few.y[:40]
    case("forest-ties", forest(max_depth=None), few)
    for classes in 2, 3:
        thirds(classes)
    for classes, data in (2, two), (3, three):
        case(f"forest{classes}", forest(), data, onnx=True)
        case(f"xgboost{classes}", boosted(), data, onnx=True)
    case("lightgbm2", light(), two, onnx=True)


def lookup_cases():
    for bits in 8, 16, 32:
        data = Data(bits, 3)
        case("bayes", naive_bayes.GaussianNB(), data)
        case("svm", scaled(svm.LinearSVC(random_state=0)), Data(bits, 2))
        case("kmeans", cluster.KMeans(3, random_state=0), data)
        pca = scaled(decomposition.PCA(2, whiten=True))
        case("pca", pca, data, answer=pca.transform)
    data = Data(8, 3)
    case("svm-pairs", scaled(svm.SVC(kernel="linear"), preprocessing.RobustScaler), Data(8, 5))
    case("logistic", scaled(linear_model.LogisticRegression(), preprocessing.MinMaxScaler), data)
    case("bayes-counts", naive_bayes.MultinomialNB(), data)
    case("bayes-bits", naive_bayes.BernoulliNB(binarize=127), data)
    case("svm", svm.LinearSVC(random_state=0), data, onnx=True)
    case("logistic", scaled(linear_model.LogisticRegression()), Data(8, 2), onnx=True)
    coder = scaled(neural_network.MLPRegressor(hidden_layer_sizes=(3,), random_state=0))
    case("autoencoder", coder, data, target=preprocessing.scale(data.x), answer=lambda rows:
         np.maximum(coder[0].transform(rows) @ coder[1].coefs_[0] + coder[1].intercepts_[0], 0))
    plane = Data(8, 3, features=2)
    plane.x, plane.y = plane.x[:80], plane.y[:80]
    case("knn", neighbors.KNeighborsClassifier(5), plane)


def refused_cases():
    data = Data(8, 2)
    x = data.x // 32
    save(light().fit(x, data.y, categorical_feature=[0, 1, 2, 3]), FOLDER / "categorical.txt")
    model = boosted(feature_types=["c"] * 4, enable_categorical=True, n_estimators=1)
    save(model.fit(x, data.y), FOLDER / "categorical.json")
    save_onnx(naive_bayes.GaussianNB().fit(x, data.y), data, FOLDER / "bayes.onnx")


def unusual_cases():
    data = Data(8, 3)
    case("bayes-unbinarized", make_pipeline(
        make_pipeline(preprocessing.MaxAbsScaler()), naive_bayes.BernoulliNB(binarize=None)), data)
    model = svm.SVC(kernel="linear", C=0.001).fit(csr_matrix(data.x), data.y)
    save(model, FOLDER / "svm-sparse-8.json")
    write_rows(FOLDER / "svm-sparse-8.json", data.test, model.predict(data.test))
    gaps = Data(8, 3)
    gaps.x[gaps.y == 2, 0] = np.nan
    case("forest-missing", forest(class_weight="balanced"), gaps)
    try:
        labels = np.c_[data.y == 0, data.y == 1]
        save(linear_model.RidgeClassifier().fit(data.x, labels), FOLDER / "multilabel.json")
    except ValueError as error:
        assert "several labels" in str(error)
    else:
        sys.exit("a model with several labels for one row was exported")


def missing_cases():
    """Models whose files do not record the missing value, which their names give."""
    for missing in 0, 99:
        data = Data(8, 2)
        for rows in data.x, data.test:
            rows[rows % 3 == 0] = missing
        case(f"xgboost-missing={missing}", boosted(missing=missing, max_depth=3), data)
        if not missing:
            case("lightgbm-missing=0", light(zero_as_missing=True, num_leaves=6), data, onnx=True)
    flags = Data(8, 2)  # every split parts the absent from the present, and sends it right
    flags.x, flags.test = 1.0 * (flags.x > 127), 1.0 * (flags.test > 127)
    case("xgboost-flags-missing=0", boosted(missing=0), flags)
    case("xgboost-exact", boosted(tree_method="exact"), Data(8, 2))


def benchmark_models():
    """The four on which Planter was measured."""
    x, y = make_classification(20000, 5, n_informative=5, n_redundant=0, random_state=0)
    x = np.round(preprocessing.minmax_scale(x) * 255)
    models = {"tree-6": tree.DecisionTreeClassifier(max_depth=6, random_state=0),
              "forest-6x4": forest(n_estimators=6, max_depth=4),
              "forest-9x5": forest(n_estimators=9, max_depth=5),
              "xgboost-6x4": xgboost.XGBClassifier(n_estimators=6, max_depth=4)}
    for name, model in models.items():
        save(model.fit(x[:14000], y[:14000]), ROOT / "bench" / "models" / f"{name}.json")


def example():
    """Made-up traffic of three kinds, which overlap."""
    random = np.random.default_rng(1)
    kinds = {"bulk": (1100, 350, [443, 80, 22, 8080], 0.9),
             "interactive": (300, 250, [22, 53, 443, 3389], 0.7),
             "voice": (200, 60, [443, 3478, 5004, 16400, 19302], 0.05)}
    labels = random.choice(list(kinds), 3200)
    x = np.array([[np.clip(round(random.normal(size, spread)), 40, 1500),
                   6 if random.random() < tcp else 17,
                   random.integers(1024, 65536), random.choice(ports)]
                  for size, spread, ports, tcp in map(kinds.get, labels)])
    model = forest(n_estimators=12, max_depth=4).fit(x[:3000], labels[:3000])
    answers = model.predict(x[3000:])
    names = ["ipv4.length", "ipv4.protocol", "ports.source", "ports.destination"]
    model.feature_names_in_ = np.array(names)
    folder = ROOT / "examples" / "forest"
    save(model, folder / "forest.json")
    lines = [names + ["class"], *([*row, answer] for row, answer in zip(x[3000:], answers))]
    (folder / "rows.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    FOLDER.mkdir(exist_ok=True)
    tree_cases()
    lookup_cases()
    refused_cases()
    unusual_cases()
    missing_cases()
    if len(sys.argv) == 1:
        benchmark_models()
        example()
