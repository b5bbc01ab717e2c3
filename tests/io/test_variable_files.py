import pytest
from hypothesis import given
from hypothesis import strategies as st

import drivermodel as dm
from drivermodel.fuzzy.shapes import SHAPES

texts = st.text(st.characters(codec="utf-8"), max_size=8)
rising = st.lists(st.floats(0.001, 1e6), min_size=4, max_size=4, unique=True).map(sorted)
partitions = st.builds(
    dm.Variable.from_peaks,
    texts,
    rising,
    st.none() | texts,
    names=st.lists(texts, min_size=4, max_size=4, unique=True),
    plateau=st.sampled_from([0, 0.25]),
)
terms = st.builds(
    lambda name, shape, numbers: dm.Term(name, shape, numbers[: len(SHAPES[shape].parameters)]),
    texts,
    st.sampled_from(list(SHAPES)),
    rising,
)
written_out = st.builds(
    dm.Variable,
    texts,
    st.just(-1),
    st.floats(0, 1e9),
    st.lists(terms, min_size=1, max_size=4, unique_by=lambda term: term.name),
    clamp=st.booleans(),
)


@given(st.sampled_from(list(dm.PRESETS.values())) | partitions | written_out)
def test_files_round_trip(tmp_path_factory, variable):
    path = tmp_path_factory.getbasetemp() / "variable.toml"
    dm.save_variable(variable, path)
    assert dm.load_variable(path) == variable


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_a_short_file_as_windows_editors_save_it(tmp_path, encoding):
    path = tmp_path / "yaw.toml"
    path.write_bytes(
        'name = "横摆角速度"\r\nunit = "deg/s"\r\nrange = [-30, 30]\r\n'.encode(encoding)
    )
    assert dm.load_variable(path) == dm.Variable.even("横摆角速度", -30, 30, 7, "deg/s")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", '"range" is missing'),
        ("rnage = [0, 1]", 'nearest.*"range"'),
        ("range = [0, 1", "not valid TOML"),
        ("range = [1, 0]", "low to high"),
        ("range = [0, nan]", "finite"),
        ("range = [0, 1]\nversion = 2", "upgrade"),
        ("range = [0, 1]\nterms = [0, 0.5, 1]", "as peaks"),
        ("range = [0, 1]\npeaks = [0, 2]", "start and end"),
        ("peaks = [0, 1, 2]\nterms = 5", "3 peaks"),
        ('range = [0, 1]\nterms = [{name = "a", shape = "gauss", parameters = [1]}]', "gaussmf"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, text, cause):
    path = tmp_path / "bad.toml"
    path.write_text(f'name = "x"\n{text}\n')
    with pytest.raises(dm.InputError, match=f"bad.toml.*{cause}"):
        dm.load_variable(path)


def test_a_misspelt_preset():
    with pytest.raises(dm.InputError, match='nearest is "yaw_rate"'):
        dm.load_variable("yawrate")
