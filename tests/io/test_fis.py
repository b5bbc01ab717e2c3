import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import drivermodel as dm

FILES = Path(__file__).with_name("fis")
# The classic tipping problem, whose answers MATLAB's manual prints.
TIPS = """\
[System]
Name='tips'
Type='mamdani'
Version=2.0
NumInputs=2
NumOutputs=1
NumRules=3
AndMethod='min'
OrMethod='max'
ImpMethod='min'
AggMethod='max'
DefuzzMethod='centroid'

[Input1]
Name='service'
Range=[0 10]
NumMFs=3
MF1='great':'gaussmf',[1.5 10]
MF2='bad':'gaussmf',[1.5 0]
MF3='fair':'gaussmf',[1.5 5]

[Input2]
Name='meal'
Range=[0 10]
NumMFs=2
MF1='cold':'trapmf',[0 0 1 3]
MF2='tasty':'trapmf',[7 9 10 10]

[Output1]
Name='tip'
Range=[0 30]
NumMFs=3
MF1='low':'trimf',[0 5 10]
MF2='usual':'trimf',[10 15 20]
MF3='high':'trimf',[20 25 30]

[Rules]
2 1, 1 (1) : 2
3 0, 2 (1) : 1
1 2, 3 (1) : 2
"""


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "a.fis").write_bytes(text.encode(encoding))
        return dm.read_fis(tmp_path / "a.fis")

    return read


def test_a_wrong_count_is_refused_with_the_way_out(read):
    with pytest.raises(dm.InputError, match="if none is missing, write NumRules=3"):
        read(TIPS.replace("NumRules=3", "NumRules=2"))


def test_it_gives_matlabs_answers(read):
    assert_allclose(
        read(TIPS)([[2, 1], [4, 5], [7, 8]]), [[7.0169], [14.4585], [20.3414]], atol=5e-5
    )


def test_an_outer_term_is_a_shoulder_only_if_the_file_makes_it_one(read):
    assert_array_equal(read(TIPS).input("meal")([-1, 0, 10, 11]), [[0, 0], [1, 0], [0, 1], [0, 0]])
    endless = read(TIPS.replace("[0 0 1 3]", "[-Inf -Inf 1 3]"))
    assert_array_equal(endless.input("meal")([-1e9, 2]), [[1, 0], [0.5, 0]])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", "  \n\n\t"),
        ("=", " = "),
        ("[System]", "\ufeff## by hand\n% 2nd try\n[System]"),
        ("(1) : 2", "(1.000):2  % it's either"),
        ("3 0, 2", "3.000 0.000 , 2.000"),
        ("[1.5 0]", "[1.5 0 0 0]"),
        ("[0 5 10]", "[0, 5e0, +10.]"),
        ("Version=2.0\n", ""),
        ("'mamdani'", "'Mamdani'"),
        ("NumMFs", "nummfs"),
        ("MF3='fair'", "MF2='fair'"),
        ("[0 5 10]", "[0*pi 20 / 4 -10*-pi/pi]"),
        ("AndMethod='min'\nOrMethod='max'\nImpMethod='min'\n", "OrMethod=''\n"),
        ("DefuzzMethod='centroid'\n", ""),
        ("Name='tip'", "Enabled=1\nName='tip'\nDefault=nan\nLockRange=0\nLockPrevious=0"),
    ],
)
def test_other_spellings_read_the_same(read, old, new):
    assert read(TIPS.replace(old, new)) == read(TIPS)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("横摆角速度", "utf-8"),
        ("误差", "gbk"),
        ("横摆角速度", "utf-16"),
        ("Größe", "cp1252"),
        ("50% #1", "utf-8"),
        ("driver's", "utf-8"),
    ],
)
def test_names_in_any_language(read, name, encoding):
    assert read(TIPS.replace("meal", name), encoding).inputs[1].name == name


def test_a_file_without_rules(read):
    rules = read(TIPS.partition("[Rules]")[0].replace("NumRules=3", "NumRules=0"))
    with pytest.warns(dm.InputWarning, match="no rule fires"):
        assert rules([1, 2]).tolist() == [[15]]
    assert read(dm.fis_text(rules)) == rules


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("[System]", "[Sistem]", 1, "not a .fis file"),
        ("'mamdani'", "'tsukamoto'", 3, "not supported"),
        ("NumInputs=2", "NumInputs=3", 5, "has 2 inputs"),
        ("1 2, 3 (1) : 2\n", "", 7, "has 2 rules"),
        ("'centroid'", "'mydefuzz'", 12, "not supported"),
        ("'centroid'", "'centroid'\nTypeReductionMethod='ekm'", 13, "type-2"),
        ("'centroid'", "'centroid'\nEnabled=0", 13, "not supported"),
        ("Name='meal'", "Name='meal", 23, "quote"),
        ("Range=[0 30]", "Range=[30 0]", 31, "low to high"),
        ("Range=[0 30]\n", "", 29, "no Range"),
        ("Name='meal'", "Name='meal'\nname='lunch'", 24, "twice"),
        ("Name='tip'", "Name='tip'\nLockPrevious=1", 31, "delete the line"),
        ("[1.5 0]", "[1/0 0]", 19, "not a number"),
        ("[1.5 0]", "[2 - 1 0]", 19, "not a number"),
        ("'gaussmf',[1.5 0]", "'mymf',[1.5 0]", 19, "mymf"),
        ("[1.5 0]", "[1,5 0]", 19, "decimal commas"),
        ("[1.5 0]", "[0 0]", 19, "sigma"),
        ("[1.5 0]", "[NaN 0]", 19, "finite"),
        ("[0 5 10]", "[0 5]", 33, "3 parameters"),
        ("[0 5 10]", "[10 5 0]", 33, "rising"),
        ("[Output1]", "[Output2]", 29, "Output1"),
        ("3 0, 2 (1)", "4 0, 2 (1)", 39, "service"),
        ("3 0, 2 (1)", "3, 2 (1)", 39, "2 input"),
        ("3 0, 2 (1)", "3.2 0, 2 (1)", 39, "hedges"),
        ("3 0, 2 (1)", "3 0, 2 (7)", 39, "weight"),
        ("(1) : 1", "(1) : 3", 39, "connective"),
    ],
)
def test_a_refusal_names_its_line(read, old, new, line, message):
    with pytest.raises(dm.InputError, match=f"a.fis, line {line}: .*{message}"):
        read(TIPS.replace(old, new))


def test_a_file_cut_anywhere_is_refused(read):
    for end in range(0, len(TIPS) - 1, 7):
        with pytest.raises(dm.InputError, match="line"):
            read(TIPS[:end])


def test_a_plain_file_is_written_as_it_was(read):
    plain = "% by hand\n\n" + TIPS.replace("[0 0 1", "[-1 0 1").replace("10 10]", "10 11]")
    assert dm.fis_text(read(plain)) == plain


@given(st.lists(st.text(max_size=8), min_size=5, max_size=5), st.floats(0.01, 1e6))
def test_nothing_is_lost(tmp_path_factory, words, size):
    name, unit, *labels = words
    terms = [dm.Term(label, "trimf", [0, 0, size / 3]) for label in labels]
    rules = dm.RuleBase(
        [dm.Variable(name, 0, size, terms, unit)],
        [dm.SugenoOutput(name, 0, 1, [(label, [size, 0.1]) for label in labels], unit)],
        [dm.Rule((-2,), (3,), 1 / 3, "or")],
        name=name,
        resolution=51,
    )
    assert dm.read_fis(dm.write_fis(rules, tmp_path_factory.getbasetemp() / "any.fis")) == rules


def test_an_edit_wins_over_our_comment(read):
    text = dm.fis_text(dm.PRESETS["yaw_rate"])
    assert read(text).inputs == (dm.PRESETS["yaw_rate"],)
    edited = read(text.replace("[-10 0 10]", "[-5 0 5]")).input("yaw_rate")
    assert (edited.terms[3].parameters, edited.unit) == ((-5, 0, 5), "deg/s")


@pytest.mark.parametrize("damage", ["", "7", r'"\ud800"'])
def test_a_damaged_comment_of_ours_is_refused(read, damage):
    with pytest.raises(dm.InputError, match=r"line 25: .*delete it"):
        read(dm.fis_text(dm.PRESETS["yaw_rate"]).replace('"deg/s"', damage))


def test_a_written_variable_gives_its_memberships_without_our_comments(read):
    yaw, x = dm.PRESETS["yaw_rate"], np.linspace(-100, 100, 81)
    lines = [line for line in dm.fis_text(yaw).splitlines() if not line.startswith("%")]
    assert_allclose(read("\n".join(lines))(x), yaw(x), atol=1e-14)


@pytest.mark.parametrize(
    ("name", "case"), json.loads((FILES / "expected.json").read_text()).items()
)
def test_files_as_people_bring_them(name, case):
    rules = dm.load(FILES / name)
    assert_allclose(rules(case["inputs"]).ravel(), case["outputs"], rtol=1e-3)


def test_an_encoding_can_be_given():
    assert dm.load(FILES / "cyrillic_names.fis", encoding="cp1251").inputs[0].names == (
        "Близко",
        "Далеко",
    )


def test_matlabs_weighted_average_is_written_out_in_full(read):
    rules = dm.load(FILES / "rule_without_conclusion.fis")
    assert rules.sentences[1] == "if x is high then a is none and b is four"
    assert rules([1]).tolist() == [[0, 4]]
    assert read(dm.fis_text(rules)) == rules


def test_rules_from_python_keep_their_own_average(read):
    theirs = dm.load(FILES / "rule_without_conclusion.fis")
    ours = theirs.changed(rules=[dm.Rule((1,), (1, 1)), dm.Rule((2,), (0, 2))])
    with pytest.warns(dm.InputWarning, match="MATLAB's wtaver"):
        text = dm.fis_text(ours)
    assert ours(0.25).tolist() == read(text)(0.25).tolist() == [[8, 1]]


@pytest.mark.parametrize(
    ("name", "x", "expected"),
    [
        ("variable", 12.5, [0, 0, 0, 0, 0.75, 0.25, 0]),
        ("variable_without_notes", 0.25, [0.75, 0.25]),
        ("partial_rules", 0.25, [8, 1]),
    ],
)
def test_files_of_the_first_release_keep_their_meaning(name, x, expected):
    assert_allclose(dm.load(FILES / "first_release" / f"{name}.fis")(x), [expected])


@pytest.mark.parametrize("resolution", [None, 101, 7])
def test_a_resolution_is_kept(read, resolution):
    rules = dm.load(FILES / "narrow_output_term.fis").changed(resolution=resolution)
    assert read(dm.fis_text(rules)).resolution == resolution


def test_dropped_nets_are_reported(read):
    rules = dm.load(FILES / "rule_gap.fis")
    mapping = dm.Mapping(rules.inputs[0], dm.Network.random([1, 2]))
    for source in mapping, rules.using(mapping):
        with pytest.warns(dm.InputWarning, match='exact terms of "gap"'):
            assert read(dm.fis_text(source)).inputs == rules.inputs


def test_a_shoulder_that_the_format_cannot_hold_is_reported():
    bell = dm.Variable("x", 0, 1, [dm.Term("high", "gbellmf", [0.3, 2, 1])])
    with pytest.warns(dm.InputWarning, match=r"limit that input to \[0 1\]"):
        dm.fis_text(bell)
