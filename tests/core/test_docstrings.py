"""Every public name has a docstring in numpydoc's form, with an example that runs."""

import doctest
import inspect
import re

import pytest

import pca_core
from pca_core import datasets, estimator, interpret

PUBLIC = {
    f"{module.__name__}.{name}": thing
    for module in (pca_core, datasets, estimator, interpret)
    for name in module.__all__
    if inspect.isfunction(thing := getattr(module, name)) or inspect.isclass(thing)
}
METHODS = {
    method.__qualname__: method
    for method in (
        pca_core.Decomposition.transform,
        pca_core.Decomposition.inverse_transform,
        pca_core.Decomposition.k_for,
        pca_core.Settings.changed,
        *(value for name, value in vars(estimator.PCA).items() if not name.startswith("_")),
    )
}
EVERY = PUBLIC | METHODS


def sections(thing):
    _, *parts = re.split(r"^(\w+)\n-{3,}\n", inspect.cleandoc(thing.__doc__ or ""), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def documented(thing):
    """The names under Parameters or Attributes. A subclass need not repeat its base's."""
    return {
        name.strip("* ")
        for owner in getattr(thing, "__mro__", [thing])
        for title in ("Parameters", "Attributes")
        for entry in re.findall(r"^[\w*][^:\n]*", sections(owner).get(title, ""), flags=re.M)
        for name in entry.split(",")
    }


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs_by_itself(name):
    text = sections(PUBLIC[name]).get("Examples", "")
    test = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    assert any(example.want for example in test.examples), "no example shows a result"
    report = []
    outcome = doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    assert not outcome.failed, "".join(report)


@pytest.mark.parametrize("name", [name for name in EVERY if EVERY[name] is not pca_core.PCAError])
def test_every_parameter_is_documented(name):
    assert inspect.signature(EVERY[name]).parameters.keys() - {"self"} <= documented(EVERY[name])


@pytest.mark.parametrize("name", [name for name in EVERY if not inspect.isclass(EVERY[name])])
def test_a_function_says_what_it_returns(name):
    assert sections(EVERY[name]).get("Returns")
