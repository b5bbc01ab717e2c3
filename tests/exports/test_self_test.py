"""The C self-test, the stated error of float, and both on a microcontroller."""

import re
import subprocess

import numpy as np
import pytest
from exports.running import STRICT, behind_net, call, in_c, in_python, random_rules

import drivermodel as dm
from drivermodel.exports.jumps import Jumps

pytestmark = pytest.mark.filterwarnings("ignore:the net for")  # these nets are rough


def steep(slope):
    """A mapping whose middle term is a narrow bump, far from the even steps of its range."""
    first = [[slope], [slope]], [-slope * 0.7131, -slope * 0.7131 - 4]
    last = [[-0.5, 0], [0.5, -0.5], [0, 0.5]], [0.5, 0, 0.5]
    net = dm.Network([first, last], ["tansig", "purelin"])
    return dm.Mapping(dm.Variable.even("gap", 0, 100, 3), net)


MODELS = {
    "steep": steep(1e4),
    "exact": dm.Variable.from_peaks("gap", [0, 70, 70.01, 70.02, 100]),
    "bare": dm.Network.random([2, 4, 2], cascade=True),
    "rules": dm.STEERING_RULES,
    "nets": dm.STEERING_RULES.using(behind_net(dm.PRESETS["yaw_rate"])),
}
# For each model, a small fault in its code.
FAULTS = {
    "steep": (r"\{0\.0(f?), 0\.5f?, -0\.5f?\}", r"{0.0\1, 0.489\1, -0.489\1}"),  # only the bump
    "exact": (r"out\[2\] = ", "out[2] = (real)0.99 * "),
    "bare": (r"sum = layer1\[n\]\[0\]", r"\g<0> * (real)0.99"),
    "rules": (r"\{\{2, 16\}, \{7, 1\}, 3,", "{{2, 16}, {7, 1}, 4,"),  # one rule, in a corner
    "nets": (r"mapping2\(in\[1\]", "mapping2(in[1] * (real)1.001"),
}


@pytest.mark.parametrize("float32", [False, True])
@pytest.mark.parametrize("kind", MODELS)
def test_the_self_test_passes_and_catches_a_fault(kind, float32, tmp_path, program):
    _, source, test = dm.export(MODELS[kind], "c", tmp_path, float32=float32).files
    build = program("cc"), *STRICT, source.name, test.name, "-lm", "-o", "run"
    call(*build, folder=tmp_path)
    assert call(tmp_path / "run", folder=tmp_path).startswith(b"passed")

    faulty, changes = re.subn(*FAULTS[kind], source.read_text())
    assert changes == 1
    source.write_text(faulty)
    call(*build, folder=tmp_path)
    assert subprocess.run(tmp_path / "run", capture_output=True).returncode == 1


def test_nan_and_infinity_are_tested_but_need_not_be_constants(tmp_path, program):
    _, source, test = dm.export(MODELS["rules"], "c", tmp_path).files
    (tmp_path / "sdk.h").write_text("""
        #include <math.h>
        #undef NAN
        #undef INFINITY
        static volatile float zero;
        #define NAN (zero / zero)
        #define INFINITY (1 / zero)
    """)
    build = program("cc"), "-include", "sdk.h", source.name, test.name, "-lm", "-o", "run"
    call(*build, folder=tmp_path)
    call(tmp_path / "run", folder=tmp_path)
    source.write_text(source.read_text().replace("answer.value = in[1];", ""))
    call(*build, folder=tmp_path)
    assert subprocess.run(tmp_path / "run", capture_output=True).returncode == 1


@pytest.mark.parametrize("kind", ["steep", "exact", "rules", "nets"])
def test_the_stated_float_error_is_within_ten_times_the_real_one(kind, tmp_path, program):
    model = MODELS[kind]
    low, high = np.transpose([(one.low, one.high) for one in model.inputs])
    x = np.random.default_rng(7).uniform(low, high, (200_000, len(low)))
    real = np.abs(in_c(model, x, tmp_path, program, float32=True) - in_python(model, x)).max()
    (header,) = tmp_path.glob("*.h")
    stated = float(re.search(r"may add up to about (\S+)\.\n", header.read_text())[1])
    assert real <= stated <= 10 * real


def test_the_stated_float_error_covers_a_narrow_peak(tmp_path, program):
    """Rounding peaks in a small corner where both rules barely fire, which random inputs miss."""
    terms = [dm.Term("near", "trimf", [-0.1, 0, 0.3]), dm.Term("far", "trimf", [0.29, 1, 2])]
    brake = dm.SugenoOutput("brake", 0, 1, {"on": 1, "off": 0})
    pair = [dm.Variable(name, 0, 1, terms) for name in "ab"]
    rules = dm.RuleBase(pair, [brake], [dm.Rule((1, 1), (1,)), dm.Rule((2, 2), (2,))])
    x = np.random.default_rng(7).uniform([0.2999, 0.2901], [0.3, 0.2903], (200_000, 2))
    real = np.abs(in_c(rules, x, tmp_path, program, float32=True) - in_python(rules, x)).max()
    header = (tmp_path / "rules.h").read_text()
    assert real <= float(re.search(r"may add up to about (\S+)\.\n", header)[1]) <= 10 * real
    assert "within 0.01% of a range from a jump" in header
    # The self-test's inputs are not on that peak, so it can be much stricter.
    assert (
        float(re.search(r"tolerance ([\d.e-]+)", (tmp_path / "rules_test.c").read_text())[1]) < 1e-4
    )


def test_float_is_tried_a_hair_from_each_corner(tmp_path):
    """This output is steep, without a jump, only within a hair of the foot of one term."""
    with pytest.raises(dm.InputError, match="float cannot hold"):
        dm.export(random_rules(329), "c", tmp_path, float32=True)


def test_a_hole_of_no_width_is_a_jump_too():
    terms = [dm.Term("a", "trimf", [-1, 0, 1.95]), dm.Term("b", "trimf", [1.95, 3, 4])]
    gap, brake = dm.Variable("gap", 0, 3, terms), dm.Variable.even("brake", 0, 1, 3)
    rules = dm.RuleBase([gap], [brake], [dm.Rule((1,), (1,)), dm.Rule((2,), (1,))])
    jumps = Jumps(rules.changed(implication="prod"), np.ones(1))
    assert jumps.beside(np.array([[1.9], [1.95 + 1e-8], [1.951]])).tolist() == [False, True, False]


def test_float_is_refused_where_it_moves_a_jump(tmp_path):
    """Two peaks all but tie, so at about 1 input in 70,000 float picks the other one."""
    with pytest.raises(dm.InputError, match="float cannot hold"):
        dm.export(random_rules(122), "c", tmp_path, float32=True)


@pytest.mark.parametrize("to", ["c", "onnx"])
def test_float_is_refused_where_it_cannot_keep_within_one_percent(to, tmp_path):
    clock = behind_net(dm.Variable.even("clock", 1e9, 1e9 + 1000, 3))
    offset = dm.Network([([[1.0]], [0]), ([[1.0]], [1e7])], ["tansig", "purelin"])
    pytest.importorskip("onnx")
    for model in (steep(1e7), clock, offset, dm.Network([([[1e40]], [0])], ["tansig"])):
        with pytest.raises(dm.InputError, match="float cannot hold"):
            dm.export(model, to, tmp_path, float32=True)
    assert not list(tmp_path.iterdir())


def test_float_is_refused_where_rules_fire_too_weakly_for_it_but_not_for_a_jump(tmp_path):
    def rules(shape, first, second):
        terms = [dm.Term("near", shape, first), dm.Term("far", shape, second)]
        brake = dm.SugenoOutput("brake", 0, 1, {"on": 1, "off": 0})
        sentences = ["if gap is near then brake is on", "if gap is far then brake is off"]
        return dm.RuleBase([dm.Variable("gap", 0, 60, terms)], [brake], sentences)

    with pytest.raises(dm.InputError, match='"brake" may be off by 1'):
        dm.export(rules("gaussmf", [1, 0], [1, 60]), "c", tmp_path, float32=True)
    stepped = rules("trapmf", [0, 0, 20.1, 20.1], [30.3, 40, 60, 60])
    assert dm.export(stepped, "c", tmp_path, float32=True).files


# The board starts at the second word of memory, with its floating-point unit switched off.
STARTUP = """
    extern void _start(void);
    static void reset(void) { *(volatile unsigned *)0xE000ED88 |= 0xFu << 20; _start(); }
    __attribute__((section(".vectors"), used))
    static void (*const vectors[])(void) = {(void (*)(void))0x20010000, reset};
"""


@pytest.mark.parametrize("float32", [False, True])
def test_the_self_test_passes_on_a_cortex_m4(float32, tmp_path, program):
    compiler, qemu = program("arm-none-eabi-gcc"), program("qemu-system-arm")
    _, source, test = dm.export(MODELS["nets"], "c", tmp_path, float32=float32).files
    (tmp_path / "startup.c").write_text(STARTUP)
    flags = "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 -Os --specs=rdimon.specs"
    files = source.name, test.name, "startup.c", "-Wl,--section-start=.vectors=0", "-lm"
    call(compiler, *flags.split(), *files, "-o", "test.elf", folder=tmp_path)
    board = "-machine mps2-an386 -display none -semihosting -kernel test.elf"
    assert call(qemu, *board.split(), folder=tmp_path).startswith(b"passed")
