"""Running exports in the programs that they are for, and models and inputs to run."""

import subprocess
import warnings

import numpy as np
import pytest

import drivermodel as dm
from drivermodel.fuzzy.methods import MAMDANI_METHODS, SUGENO_METHODS
from drivermodel.fuzzy.sentences import Rule
from drivermodel.fuzzy.shapes import SHAPES

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wconversion", "-Wshadow"]
DEFUZZIFIERS = MAMDANI_METHODS["defuzzifier"] + SUGENO_METHODS["defuzzifier"]


def random_variable(random, name):
    """Terms of any shape, with vertical sides, singletons, and holes between them."""
    low, span = random.uniform(-10, 5), 10 ** random.uniform(-1, 1.5)
    draw = {
        "width": lambda: span * random.uniform(0.08, 0.3),
        "slope": lambda: random.choice([-1, 1]) * random.uniform(5, 20) / span,
        "power": lambda: random.choice([1, 2, 1.7]),
    }
    terms = []
    for k, shape in enumerate(random.choice(list(SHAPES), random.integers(2, 5)).tolist()):
        places = iter(low + span * np.sort(random.integers(-1, 15, 4)) / 13)
        numbers = [draw[role]() if role in draw else next(places) for role in SHAPES[shape].roles]
        terms.append(dm.Term(f"t{k}", shape, numbers))
    return dm.Variable(name, low, low + span, terms, clamp=bool(random.integers(2)))


def behind_net(variable):
    """A rough mapping, made without training."""
    slopes, centres = np.full(24, 20.0), np.linspace(0, 1, 24)
    u = np.linspace(0, 1, 200)
    hidden = np.tanh((u[:, None] - centres) * slopes)
    targets = variable(variable.low + u * (variable.high - variable.low))
    last = np.linalg.lstsq(np.insert(hidden, 0, 1, axis=1), targets, rcond=1e-4)[0]
    layers = [(slopes[:, None], -slopes * centres), (last[1:].T, last[0])]
    return dm.Mapping(variable, dm.Network(layers, ["tansig", "purelin"]))


def random_rules(seed):
    """Seeds take the defuzzifiers in turn, and every third has nets."""
    random, defuzzifier = np.random.default_rng(seed), DEFUZZIFIERS[seed % len(DEFUZZIFIERS)]
    inputs = [random_variable(random, f"in{j}") for j in range(random.integers(1, 4))]
    outputs = [random_variable(random, f"out{k}") for k in range(random.integers(1, 3))]
    is_sugeno = defuzzifier in SUGENO_METHODS["defuzzifier"]
    if is_sugeno:
        sizes = [1, 1 + len(inputs) * random.integers(2)]
        levels = {f"t{k}": random.normal(size=random.choice(sizes)) for k in range(4)}
        outputs = [dm.SugenoOutput(one.name, one.low, one.high, levels) for one in outputs]

    def term(variable, signs):
        return int(random.choice(signs) * random.integers(1, len(variable.terms) + 1))

    rules = []
    for _ in range(random.integers(1, 10)):
        conditions = [term(one, [1, 1, 1, -1, 0]) for one in inputs]
        conclusions = [term(one, [1, 1, 1, 1, 0, 1 if is_sugeno else -1]) for one in outputs]
        weight, connective = random.choice([1, 1, 1, 0.35, 0]), random.choice(["and", "and", "or"])
        if any(conditions):
            rules.append(Rule(conditions, conclusions, weight, str(connective)))
    choices = SUGENO_METHODS if is_sugeno else MAMDANI_METHODS
    methods = {key: str(random.choice(names)) for key, names in choices.items()}
    if seed % 3 == 0:
        inputs = [behind_net(one) if j != 1 else one for j, one in enumerate(inputs)]
    return dm.RuleBase(inputs, outputs, rules, **methods | {"defuzzifier": defuzzifier})


def inputs_for(model, count=60):
    """Values within the ranges and beyond them, and NaN and infinity in each column."""
    low, high = np.nan_to_num([[one.low, one.high] for one in model.inputs], neginf=-3, posinf=3).T
    x = low + (high - low) * np.random.default_rng(0).uniform(-0.2, 1.2, (count, len(low)))
    each = np.eye(len(low), dtype=bool)
    return np.vstack([x, *(np.where(each, value, x[0]) for value in (np.nan, np.inf, -np.inf))])


def in_python(model, x):
    with warnings.catch_warnings(action="ignore"):
        return model.compute(x)


def call(*command, folder, **options):
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120, **options)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout


def in_c(model, x, folder, program, float32=False):
    header, source, _ = dm.export(model, "c", folder, float32=float32).files
    is_mapping, real = "_TERMS" in header.read_text("utf-8"), "float" if float32 else "double"
    function = header.stem + ("_memberships(in[0]" if is_mapping else "_outputs(in")
    (folder / "main.c").write_text(f"""
        #include "{header.name}"
        #include <stdio.h>
        int main(void) {{
            {real} in[{len(model.inputs)}], out[{len(model.outputs)}];
            FILE *from = fopen("in", "rb"), *to = fopen("out", "wb");
            while (fread(in, sizeof in, 1, from)) {{
                {function}, out);
                fwrite(out, sizeof out, 1, to);
            }}
            return fclose(to);
        }}
    """)
    flags = *STRICT, "-Wdouble-promotion"
    call(program("cc"), *flags, "main.c", source.name, "-lm", "-o", "run", folder=folder)
    kind = np.float32 if float32 else np.float64
    x.astype(kind).tofile(folder / "in")
    call(folder / "run", folder=folder)
    return np.fromfile(folder / "out", kind).reshape(len(x), -1).astype(float)


def octave(script, folder, program):
    return call(program("octave"), "-qf", "--no-window-system", "--eval", script, folder=folder)


def in_matlab(model, x, folder, program):
    (file,) = dm.export(model, "matlab", folder).files
    np.savetxt(folder / "x.txt", x)
    script = f"""
        warning('error', 'Octave:language-extension');  % syntax that MATLAB lacks
        nargin('{file.stem}');
        warning('off', 'Octave:language-extension');
        printf('%.17g ', {file.stem}(load('x.txt')).');
    """
    printed = octave(script, folder, program)
    return np.array(printed.split(), dtype=float).reshape(len(x), -1)


def in_onnx(model, x, folder, program, float32=False):
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    (file,) = dm.export(model, "onnx", folder, float32=float32).files
    onnx.checker.check_model(file, full_check=True)
    feed = {"x": x.astype(np.float32 if float32 else np.float64)}
    return runtime.InferenceSession(file).run(None, feed)[0]
