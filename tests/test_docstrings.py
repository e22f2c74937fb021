"""`help()` is enough to use each public name."""

import doctest
import inspect
import re

import pytest

import fairautoml


@pytest.mark.parametrize("name", fairautoml.__all__)
def test_the_example_runs(name, here):
    (example,) = doctest.DocTestFinder(recurse=False).find(getattr(fairautoml, name), globs={})
    result = doctest.DocTestRunner().run(example)
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize(
    "name",
    [n for n in fairautoml.__all__ if "FairAutoML" not in n]
    + ["FairAutoMLClassifier", "FairAutoMLRegressor"],
)
def test_every_parameter_is_described(name):
    public = getattr(fairautoml, name)
    for function in (public, *([public.fit] if hasattr(public, "fit") else [])):
        headings = re.findall(r"^(\w.*) : ", inspect.getdoc(function), re.MULTILINE)
        described = {word for heading in headings for word in heading.split(", ")}
        assert inspect.signature(function).parameters.keys() - {"self"} <= described
