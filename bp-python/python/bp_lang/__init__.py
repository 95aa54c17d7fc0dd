"""Bayesian programs: load, ask, learn, score and discover."""

from ._answers import Advice, Answer, Best, Marginals, Normal
from ._diagnostics import Diagnostic, Error, ImpossibleEvidence, Note
from ._filter import Filter
from ._loading import check, discover, load, parse
from ._native import VERSION as __version__
from ._program import Program
from ._reports import Learned, Score
from ._table import Table
from ._variable import Variable

__all__ = [
    "Advice",
    "Answer",
    "Best",
    "Diagnostic",
    "Error",
    "Filter",
    "ImpossibleEvidence",
    "Learned",
    "Marginals",
    "Normal",
    "Note",
    "Program",
    "Score",
    "Table",
    "Variable",
    "__version__",
    "check",
    "discover",
    "load",
    "parse",
]

# Tracebacks and pickles then name each class as users do, wherever it is defined.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
