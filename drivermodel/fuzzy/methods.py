"""The methods of inference that each kind of rule base can choose from, by MATLAB's names."""

from collections.abc import Sequence

from drivermodel.base.errors import InputError, require_choice
from drivermodel.fuzzy.sentences import Output
from drivermodel.fuzzy.sugeno import SugenoOutput
from drivermodel.fuzzy.variable import Variable

# The first choice of each method is its default.
MAMDANI_METHODS = {
    "and_method": ("min", "prod"),
    "or_method": ("max", "probor", "sum"),
    "implication": ("min", "prod"),
    "aggregation": ("max", "sum", "probor"),
    "defuzzifier": ("centroid", "bisector", "mom", "som", "lom"),
}
SUGENO_METHODS = {
    "and_method": ("prod", "min"),
    "or_method": ("probor", "max", "sum"),
    "implication": ("prod",),
    "aggregation": ("sum",),
    "defuzzifier": ("wtaver", "wtsum"),
}


def checked_methods(outputs: Sequence[Output], chosen: dict[str, str]) -> dict[str, str]:
    """Every method: the one chosen, or else the first that this kind of system allows."""
    kinds = {type(output) for output in outputs}
    if len(kinds) > 1 or not kinds <= {Variable, SugenoOutput}:
        raise InputError("the outputs must be all Variable (Mamdani) or all SugenoOutput")
    weighted = chosen.get("defuzzifier") in SUGENO_METHODS["defuzzifier"]
    sugeno = SugenoOutput in kinds if kinds else weighted
    kind, allowed = ("Sugeno", SUGENO_METHODS) if sugeno else ("Mamdani", MAMDANI_METHODS)
    for key in chosen:
        require_choice("argument", key, allowed)
    return {
        key: require_choice(f"{kind} {key}", chosen.get(key, choices[0]), choices)
        for key, choices in allowed.items()
    }
