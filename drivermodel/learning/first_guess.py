"""The rules from which learning starts: terms on the data, and one plane as every conclusion."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np

from drivermodel.base.arrays import Floats, Ints
from drivermodel.base.errors import InputError, require_choice, require_count
from drivermodel.base.model import Quantity
from drivermodel.fuzzy.names import default_names
from drivermodel.fuzzy.rules import RuleBase
from drivermodel.fuzzy.sentences import Rule
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.fuzzy.terms import Term
from drivermodel.fuzzy.variable import Variable
from drivermodel.learning.conclusions import homes, require_solvable
from drivermodel.learning.rows import Rows

TERMS, CLUSTERS = 3, 8
_CLUSTERED_ROWS = 5000
_FUZZINESS = 1.3  # with the usual 2, the centres of many inputs all fall on the mean
_SIGMAS_A_WIDTH = math.sqrt(2 * math.log(2))  # where a Gaussian is 0.5, as a bell is at its width

#: The variables, and for each rule the term of each variable, counted from 1.
Premises = tuple[list[Variable], Ints]


def grid(inputs: Sequence[Quantity], x: Floats, terms: int | Sequence[int], shape: str) -> Premises:
    """Even terms for each input, and a rule for every combination of them."""
    require_choice("shape", shape, ("trimf", "gaussmf", "gbellmf"))
    counts = [require_count("terms", count, 2) for count in np.ravel(terms).tolist()]
    if len(counts) not in (1, len(inputs)):
        raise InputError(f"`terms=` needs one number, or one for each of the {len(inputs)} inputs")
    counts *= len(inputs) // len(counts)
    require_solvable(math.prod(counts), len(inputs))
    variables = []
    for one, column, count in zip(inputs, x.T, counts, strict=True):
        if shape == "trimf":
            variables.append(_triangles(one, column, count))
        else:  # as MATLAB's genfis places them
            centres, spacing = np.linspace(one.low, one.high, count, retstep=True)
            variables.append(_curves(one, shape, centres, np.full(count, spacing / 2)))
    return variables, 1 + np.array(list(product(*map(range, counts))))


def clusters(inputs: Sequence[Quantity], rows: Rows, count: int, shape: str, seed: int) -> Premises:
    """A rule for each cluster that fuzzy c-means finds, with a term of its own for each input."""
    from skfuzzy.cluster import cmeans

    require_choice("shape for clusters", shape, ("gaussmf", "gbellmf"))
    require_solvable(require_count("clusters", count, 2, min(len(rows.x) // 2, 200)), len(inputs))
    x, y = rows.thinned(_CLUSTERED_ROWS)
    table = np.column_stack([x, y])
    table = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-300)
    start = np.random.default_rng(seed).dirichlet(np.ones(count), len(table)).T
    shares = cmeans(table.T, count, _FUZZINESS, error=1e-2, maxiter=100, init=start)[1]
    shares /= shares.sum(axis=1, keepdims=True)
    variables, ranks = [], []
    for one, column in zip(inputs, x.T, strict=True):
        centres = shares @ column
        spreads = np.sqrt((shares * np.subtract.outer(centres, column) ** 2).sum(axis=1))
        # The product of many narrower terms could round to 0, and leave a hole.
        narrowest = (one.high - one.low) * math.sqrt(len(inputs)) / 16
        widths = _SIGMAS_A_WIDTH * np.maximum(spreads, narrowest)
        order = np.argsort(centres)
        variables.append(_curves(one, shape, centres[order], widths[order]))
        ranks.append(np.argsort(order))
    return variables, 1 + np.column_stack(ranks)


def on_plane(
    premises: Premises, outputs: Sequence[Quantity], plane: Floats, conclusions: str
) -> RuleBase:
    """Rules that all conclude ``plane``, or as a constant its height at their own terms."""
    variables, terms = premises
    if require_choice("conclusions", conclusions, ("linear", "constant")) == "linear":
        levels = np.tile(plane, (len(terms), 1, 1))
    else:
        levels = (homes(variables, terms) @ plane[:-1] + plane[-1])[:, None]
    names = [f"rule{k + 1}" for k in range(len(terms))]
    concluded = [
        SugenoOutput(one.name, one.low, one.high, zip(names, levels[..., k], strict=True), one.unit)
        for k, one in enumerate(outputs)
    ]
    rules = [Rule(tuple(row), (k,) * len(outputs)) for k, row in enumerate(terms.tolist(), 1)]
    return RuleBase(variables, concluded, rules, name=outputs[0].name)


def _triangles(one: Quantity, column: Floats, count: int) -> Variable:
    """Peaks that ignore the rarest values. The outer terms stay at 1 from there to the ends."""
    first, last = np.percentile(column, [1, 99])
    if first == last:
        first, last = one.low, one.high
    peaks = np.linspace(first, last, count).tolist()
    corners = [
        (one.low, one.low, *peaks[:2]),
        *zip(peaks, peaks[1:], peaks[2:], strict=False),
        (*peaks[-2:], one.high, one.high),
    ]
    names = default_names(count, peaks[0], peaks[-1])
    terms = map(Term, names, ["trapmf", *["trimf"] * (count - 2), "trapmf"], corners)
    return Variable(one.name, one.low, one.high, terms, one.unit)


def _curves(one: Quantity, shape: str, centres: Floats, widths: Floats) -> Variable:
    """Gaussians or bells, each of which is 0.5 at its width from its centre."""
    parameters = [
        (width / _SIGMAS_A_WIDTH, centre) if shape == "gaussmf" else (width, 2, centre)
        for centre, width in zip(centres, widths, strict=True)
    ]
    names = default_names(len(centres), one.low, one.high)
    terms = map(Term, names, [shape] * len(names), parameters)
    # Beyond the range a Gaussian would round to 0. A bell does not, so it goes on, as in MATLAB.
    return Variable(one.name, one.low, one.high, terms, one.unit, clamp=shape == "gaussmf")
