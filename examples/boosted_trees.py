"""Test an exported gradient-boosting model against scikit-learn, retraining as seldom as possible.

Training settings are hard to change, since each change means a new fit. Prediction inputs are easy. The
idea is from Fisher, Lekivetz and Morgan (2025), whose levels are not public: this model is our own.

    python examples/boosted_trees.py [--samples N] [--digits D] [--seed N] [--plot FILE]
"""

import argparse
import time

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import GradientBoostingRegressor

import tway

TRAINING = {
    "loss": ["squared_error", "absolute_error", "huber"],
    "n_estimators": [10, 40, 100],
    "learning_rate": [0.01, 0.1, 1.0],
    "max_depth": [1, 3, 6],
    "subsample": [0.5, 1.0],
    "max_features": [None, "sqrt"],
    "min_samples_leaf": [1, 20],
}
# The training data lie between 0 and 1, and only the first five inputs bear on the target.
VALUES = {"low": 0.0, "middle": 0.5, "high": 1.0, "far out": 1e6}
INPUTS = {
    **{f"x{column}": [*VALUES, "on a split"] for column in range(5)},
    **{f"x{column}": ["low", "middle", "high"] for column in range(5, 10)},
}
MODEL = tway.Model({**TRAINING, **INPUTS})


def exported_prediction(learner, point):
    """The second implementation: the same trees in single precision, as a small device would score them."""
    total = np.float32(learner.init_.predict([point])[0])
    for (estimator,) in learner.estimators_:
        tree, node = estimator.tree_, 0
        while tree.children_left[node] >= 0:
            goes_left = np.float32(point[tree.feature[node]]) <= np.float32(tree.threshold[node])
            node = tree.children_left[node] if goes_left else tree.children_right[node]
        total += np.float32(learner.learning_rate * tree.value[node, 0, 0])
    return total


def input_value(learner, column, level):
    if level in VALUES:
        return VALUES[level]
    trees = (estimator.tree_ for (estimator,) in learner.estimators_)
    splits = (threshold for tree in trees for threshold in tree.threshold[tree.feature == column])
    return next(splits, VALUES["middle"])


def run(design, data, wanted_digits):
    """The results, the digits that agreed in each row, and the seconds that it all took."""
    digits = []

    def train(settings):
        return GradientBoostingRegressor(**settings, random_state=0).fit(*data)

    def predictions_agree(row, learner):
        point = [input_value(learner, column, row[name]) for column, name in enumerate(INPUTS)]
        digits.append(tway.matching_digits(exported_prediction(learner, point), learner.predict([point])[0]))
        return digits[-1] >= wanted_digits

    start = time.perf_counter()
    results = design.run(predictions_agree, setup=train)
    for error in [*results.plot_errors.values(), *results.errors.values()]:
        raise error
    if results.interrupted:
        raise SystemExit(130)
    return results, np.array(digits), time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--samples", type=int, default=10_000, help="the size of the training data")
    parser.add_argument("--digits", type=int, default=5, help="how many digits must agree")
    parser.add_argument("--seed", type=int, default=0, help="another seed gives other designs")
    parser.add_argument("--plot", metavar="FILE", help="save a picture of the comparison")
    options = parser.parse_args()
    data = make_friedman1(options.samples, len(INPUTS), noise=1.0, random_state=0)

    design = MODEL.split_plot(hard=list(TRAINING), seed=options.seed)
    print(design.summary())
    results, digits, seconds = run(design, data, options.digits)
    print(f"{results.summary()}; a fit costs as much as {results.reset_cost:,.0f} rows")

    print("\ndigits  rows that fail")
    for wanted in range(1, 10):
        print(f"{wanted:6}  {np.sum(digits < wanted):14}")

    costs = {"reset_cost": results.reset_cost, "row_time": results.row_seconds}
    comparison = MODEL.compare(list(TRAINING), seed=options.seed, **costs)
    print(f"\nEstimated, in seconds:\n{comparison}")
    if options.plot:
        comparison.plot().figure.savefig(options.plot)

    plain = comparison.designs["plain"]
    *_, plain_seconds = run(plain, data, options.digits)
    print(
        f"\nMeasured: {plain.resets} fits in {plain_seconds:.1f} s for the plain array, "
        f"{design.resets} in {seconds:.1f} s for the split plot: {plain_seconds - seconds:.1f} s saved"
    )


if __name__ == "__main__":
    main()
