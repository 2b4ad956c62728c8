"""Each public function names its parameters, explains them, and has an example that gives what it shows."""

import doctest
import inspect
import re

import pytest

import scancore
from scancore.graph.generators import generate
from scancore.network.placement import initial_layout, reorder

PUBLIC = [getattr(scancore, name) for name in scancore.__all__]
FUNCTIONS = [*filter(inspect.isfunction, PUBLIC), generate, initial_layout, reorder]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.__name__)
def test_parameters_result_and_example(function, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(function)
    explained = text[text.index("Parameters\n") : text.index("Returns\n")]
    names = ", ".join(re.findall(r"^[a-z].*", explained, re.MULTILINE)).split(", ")
    assert names == list(inspect.signature(function).parameters)
    example = doctest.DocTestParser().get_doctest(text, {}, function.__name__, None, 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted and not failed


def test_no_public_function_or_method_takes_unnamed_options():
    methods = [
        method
        for owner in filter(inspect.isclass, PUBLIC)
        for _, method in inspect.getmembers(owner, inspect.isfunction)
    ]
    public = [function for function in FUNCTIONS + methods if not function.__name__.startswith("_")]
    assert scancore.Counts.write in public
    for function in public:
        kinds = {parameter.kind for parameter in inspect.signature(function).parameters.values()}
        assert not kinds & {inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL}, function


def test_a_results_further_columns_by_place_and_by_name(tmp_path):
    counts = scancore.count([(1, 2), (2, 3), (1, 3)])
    counts.write(tmp_path / "by place.csv", ["jaccard"])
    counts.write(path=tmp_path / "by name.csv", scores="jaccard")
    assert {file.read_text().split()[0] for file in tmp_path.iterdir()} == {"u,v,common,jaccard"}
    assert list(counts.to_pandas(scores=["similarity"])) == ["u", "v", "common", "similarity"]
    assert list(counts.communities().to_pandas(roles=True)) == ["vertex", "community", "role"]


def test_a_misspelt_option_is_refused_in_the_functions_own_name():
    with pytest.raises(TypeError, match=r"truss\(\) got an unexpected keyword argument 'keep_weights'"):
        scancore.truss([(1, 2)], keep_weights=True)
