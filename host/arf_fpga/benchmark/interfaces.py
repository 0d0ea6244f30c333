"""For docs/python-speed.md: `python -m arf_fpga.benchmark.interfaces FILE.csv ...`, the label last."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from time import process_time
from typing import Any

import numpy as np
import pandas as pd
from river import evaluate, metrics
from river.datasets import Phishing
from river.forest import ARFClassifier
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold

from arf_fpga import Forest, infer_spec

_STREAM_ROWS, _TABLE_ROWS = 10_000, 100_000
_RIVER_PREDICTIONS = 500

Table = tuple[pd.DataFrame, pd.Series]


def _timed(call: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = process_time()
    result = call(*arguments)
    return process_time() - start, result


def _pairs(rows: list[tuple[Any, Any]], model: Any) -> None:
    for x, y in rows:
        model.predict_one(x)
        model.learn_one(x, y)


def stream_lines(name: str, X: pd.DataFrame, y: pd.Series) -> Iterator[list[str]]:
    rows = list(zip(X.to_dict("records"), y.tolist(), strict=True))
    words = list(X.select_dtypes(exclude="number"))
    for trees in (10, 100):
        plain, _ = _timed(_pairs, rows, Forest(infer_spec(X, y, trees=trees)))
        models = Forest(trees=trees), ARFClassifier(trees, nominal_attributes=words, seed=1)
        (ours, our_score), (theirs, their_score) = (
            _timed(evaluate.progressive_val_score, rows, model, metrics.Accuracy()) for model in models
        )
        times = [f"{seconds / len(rows) * 1e6:,.0f}" for seconds in (plain, ours, theirs)]
        scores = [f"{score.get():.1%}" for score in (our_score, their_score)]
        yield [name, f"{len(y):,} x {X.shape[1]}", str(trees), *times, f"{theirs / ours:.1f}", *scores]


def table_lines(name: str, X: pd.DataFrame, y: pd.Series) -> Iterator[list[str]]:
    order = np.argsort(y.to_numpy(), kind="stable")
    numbers, labels = pd.get_dummies(X).to_numpy(float)[order], y.to_numpy()[order]
    folds = list(StratifiedKFold(3, shuffle=True, random_state=0).split(numbers, labels))
    figures = []
    for make in (Forest, partial(RandomForestClassifier, 10, random_state=0)):
        results = []
        for train, test in folds:
            fitting, model = _timed(make().fit, numbers[train], labels[train])
            predicting, predictions = _timed(model.predict, numbers[test])
            results.append((100 * np.mean(predictions == labels[test]), 1e3 * fitting, 1e3 * predicting))
        figures.append(np.mean(results, axis=0))
    river = ARFClassifier(10, seed=1)
    rows = [dict(enumerate(row)) for row in numbers[np.argsort(order)][:_STREAM_ROWS].tolist()]
    _pairs(list(zip(rows, y.tolist(), strict=False)), river)
    asked = rows[:_RIVER_PREDICTIONS]
    each = _timed(list, map(river.predict_one, asked))[0] / len(asked)
    cells = [f"{figure:,.1f}" for pair in zip(*figures, strict=True) for figure in pair]
    yield [name, f"{len(y):,} x {numbers.shape[1]}", *cells, f"{1e3 * each * len(folds[0][1]):,.1f}"]


def _read(path: str, rows: int) -> Table:
    frame = pd.read_csv(path, nrows=rows)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def main(paths: list[str]) -> None:
    files = {Path(path).name.split(".")[0]: path for path in paths}
    wide, labels = datasets.make_classification(_STREAM_ROWS, 500, n_informative=10, random_state=0)
    streams = {name: _read(path, _STREAM_ROWS) for name, path in files.items()}
    streams["make_classification"] = pd.DataFrame(wide).add_prefix("x"), pd.Series(labels)
    sites, answers = zip(*Phishing(), strict=True)
    streams["river's Phishing"] = pd.DataFrame(sites), pd.Series(answers)
    tables = {
        name: getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        for name in ("iris", "breast_cancer", "digits")
    }
    tables |= {name: _read(path, _TABLE_ROWS) for name, path in files.items()}
    Forest().fit(*tables["iris"])  # loads the compiled code
    for lines, inputs in ((stream_lines, streams), (table_lines, tables)):
        for name, table in inputs.items():
            for cells in lines(name, *table):
                print("|", " | ".join(cells), "|", flush=True)
        print()


if __name__ == "__main__":
    main(sys.argv[1:])
