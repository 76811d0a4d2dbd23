#!/usr/bin/env python3
"""Writes a fitted scikit-learn estimator as the JSON that `p4span model` reads.

    export_sklearn.py MODEL.joblib MODEL.json

Or, from Python: export(estimator, "model.json"). Loading a pickle runs code from it, so convert
only files that you trust.
"""
import json
import sys
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.ensemble._iforest import _average_path_length

Form = dict[str, Any]


def scaler(step: Any) -> Form:
    kind = type(step).__name__
    if kind == "StandardScaler":
        parts = {"subtract": step.mean_ if step.with_mean else None, "divide": step.scale_}
    elif kind == "RobustScaler":
        parts = {"subtract": step.center_, "divide": step.scale_}
    elif kind == "MaxAbsScaler" and not getattr(step, "clip", False):
        parts = {"divide": step.scale_}
    elif kind == "MinMaxScaler" and not step.clip:
        parts = {"multiply": step.scale_, "add": step.min_}
    else:
        raise ValueError(f"the step {step} is not supported; only scalers that do not clip are")
    return {key: values for key, values in parts.items() if values is not None}


def dense(matrix: Any) -> Any:
    return matrix.toarray() if hasattr(matrix, "toarray") else matrix


def tree(estimator: Any, values: Any, first_score: int = 0) -> Form:
    nodes = estimator.tree_
    thresholds = np.nan_to_num(nodes.threshold)  # a split that parts off missing values has inf
    return {"left": nodes.children_left, "right": nodes.children_right, "feature": nodes.feature,
            "threshold": thresholds, "value": values, "first_score": first_score}


def forest(model: Any) -> Form:
    members = getattr(model, "estimators_", [model])
    if model.n_outputs_ > 1:
        raise ValueError("trees with several outputs are not supported")
    if not hasattr(model, "classes_"):
        return {"type": "trees", "float32": True, "decision": "values", "base": [0],
                "trees": [tree(m, m.tree_.value[:, 0] / len(members)) for m in members]}
    values = [m.tree_.value[:, 0] for m in members]
    if values[0][0].sum() > 1.5:  # before version 1.4 these are counts
        values = [v / v.sum(axis=1, keepdims=True) for v in values]
    return {"type": "trees", "float32": True, "probabilities": "scores", "divisor": len(members),
            "trees": [tree(m, v) for m, v in zip(members, values)]}


def boosted(model: Any) -> Form:
    if model.init not in (None, "zero") or model.loss != "log_loss":
        raise ValueError("gradient boosting needs the default init and loss")
    base = list(model._raw_predict_init(np.zeros((1, model.n_features_in_)))[0])
    first = int(len(base) == 1)
    return {"type": "trees", "float32": True, "probabilities": "softmax",
            "base": [0] * first + base,
            "trees": [tree(m, m.tree_.value[:, 0] * model.learning_rate, first + k)
                      for row in model.estimators_ for k, m in enumerate(row)]}


def isolation(model: Any) -> Form:
    """A row is an outlier (-1) if its paths add up to less than a limit."""
    trees = []
    for member, features in zip(model.estimators_, model.estimators_features_):
        nodes = member.tree_
        lengths = nodes.compute_node_depths() - 1 + _average_path_length(nodes.n_node_samples)
        trees.append(tree(member, lengths[:, None]))
        if len(features) < model.n_features_in_:
            trees[-1]["feature"] = features[np.maximum(nodes.feature, 0)]
    limit = -np.log2(-model.offset_) * len(trees) * _average_path_length([model.max_samples_])[0]
    return {"type": "trees", "float32": True, "classes": [1, -1], "base": [0, limit],
            "tie_margin": limit * 1e-14, "trees": trees}


def linear(model: Any) -> Form:
    if hasattr(model, "_label_binarizer") and "multilabel" in model._label_binarizer.y_type_:
        raise ValueError("several labels for one row are not supported")
    weights = np.atleast_2d(dense(model.coef_))
    base = np.broadcast_to(model.intercept_, len(weights))
    form: Form = {"type": "linear", "weights": weights, "base": base}
    if not hasattr(model, "classes_"):
        return form | {"decision": "values"}
    if len(weights) == 1:
        form |= {"weights": [weights[0] * 0, weights[0]], "base": [0, base[0]]}
    elif hasattr(model, "support_"):
        if model.break_ties:
            raise ValueError("break_ties is not supported")
        form["decision"] = "pairs"
    if type(model).__name__.startswith("LogisticRegression"):
        form["probabilities"] = "softmax"
    return form


def gaussian(model: Any) -> Form:
    if not model.class_prior_.all():
        raise ValueError("a class prior of 0 is not supported")
    return {"type": "gaussian", "probabilities": "softmax", "base": np.log(model.class_prior_),
            "means": model.theta_, "variances": model.var_}


def multinomial(model: Any) -> Form:
    return {"type": "linear", "probabilities": "softmax", "base": model.class_log_prior_,
            "weights": model.feature_log_prob_}


def bernoulli(model: Any) -> Form:
    """Each feature is a tree with one split, or without `binarize` a multiple of its value."""
    if model.binarize is None:
        absent = np.log1p(-np.exp(model.feature_log_prob_))
        return multinomial(model) | {"base": model.class_log_prior_ + absent.sum(axis=1),
                                     "weights": model.feature_log_prob_ - absent}
    threshold = model.binarize
    return {"type": "trees", "probabilities": "softmax", "base": model.class_log_prior_,
            "trees": [{"left": [1, -1, -1], "right": [2, -1, -1], "feature": [f, 0, 0],
                       "threshold": [threshold, 0, 0], "value": [p * 0, np.log1p(-np.exp(p)), p]}
                      for f, p in enumerate(model.feature_log_prob_.T)]}


def centres(model: Any) -> Form:
    return {"type": "centres", "classes": list(range(model.n_clusters)),
            "centres": model.cluster_centers_}


def neighbours(model: Any) -> Form:
    if model.weights != "uniform" or model.effective_metric_ != "euclidean":
        raise ValueError("KNN needs uniform weights and the Euclidean metric")
    if model.outputs_2d_:
        raise ValueError("several labels for one row are not supported")
    return {"type": "neighbours", "k": model.n_neighbors, "points": dense(model._fit_X),
            "point_classes": model._y}


def components(model: Any) -> Form:
    weights = model.components_
    if model.whiten:
        weights = weights / np.sqrt(model.explained_variance_)[:, None]
    return {"type": "linear", "decision": "values", "weights": weights,
            "base": -weights @ model.mean_}


def encoder(model: Any) -> Form:
    if (len(model.coefs_), model.n_outputs_) != (2, model.n_features_in_):
        raise ValueError("an MLPRegressor must be an autoencoder with one hidden layer")
    if model.activation not in ("identity", "relu"):
        raise ValueError(f"the activation {model.activation} is not supported")
    return {"type": "linear", "decision": "values", "relu": model.activation == "relu",
            "weights": model.coefs_[0].T, "base": model.intercepts_[0]}


CONVERTERS = {
    forest: "DecisionTreeClassifier ExtraTreeClassifier RandomForestClassifier "
            "ExtraTreesClassifier DecisionTreeRegressor RandomForestRegressor ExtraTreesRegressor",
    boosted: "GradientBoostingClassifier",
    isolation: "IsolationForest",
    linear: "LinearSVC SVC NuSVC LogisticRegression LogisticRegressionCV SGDClassifier Perceptron "
            "RidgeClassifier LinearDiscriminantAnalysis LinearRegression Ridge Lasso",
    gaussian: "GaussianNB",
    multinomial: "MultinomialNB",
    bernoulli: "BernoulliNB",
    centres: "KMeans MiniBatchKMeans",
    neighbours: "KNeighborsClassifier",
    components: "PCA",
    encoder: "MLPRegressor",
}


def steps_of(estimator: Any) -> list[Any]:
    if hasattr(estimator, "steps"):
        return [inner for _, step in estimator.steps for inner in steps_of(step)]
    return [] if estimator in (None, "passthrough") else [estimator]


def export(estimator: Any, path: str | Path) -> None:
    """Takes an estimator, a Pipeline of scalers and an estimator, or a search over either."""
    estimator = getattr(estimator, "best_estimator_", estimator)
    *steps, model = steps_of(estimator)
    name = type(model).__name__
    convert = next((f for f, names in CONVERTERS.items() if name in names.split()), None)
    if not convert:
        raise ValueError(f"{name} is not supported")
    if getattr(model, "kernel", "linear") != "linear":
        raise ValueError(f"the kernel {model.kernel} is not supported; only linear is")
    form = {"p4span_model": 1, "name": name,
            "features": getattr(estimator, "feature_names_in_", model.n_features_in_),
            "scalers": [scaler(step) for step in steps]}
    if hasattr(model, "classes_"):
        form["classes"] = [str(label) for label in model.classes_]
    text = json.dumps(form | convert(model), default=lambda array: array.tolist(),
                      allow_nan=False, separators=(",", ":"))
    Path(path).write_text(text + "\n")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        export(joblib.load(sys.argv[1]), sys.argv[2])
    except (OSError, ValueError) as error:
        sys.exit(f"{sys.argv[1]}: {error}")
