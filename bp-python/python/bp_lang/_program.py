"""A checked program, and all that can be asked of it."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Any, Literal, TypeAlias, Unpack, overload

from . import _frames, _graph, _native
from ._answers import Advice, Answer, Best, Marginals, read_advice
from ._diagnostics import Diagnostic, read_diagnostics
from ._filter import Filter
from ._frames import Data, Frame, Library, Path
from ._question import Question, case_of, is_frame
from ._reports import Learned, Score, read_learned
from ._settings import Asking, AskingRows, Learning, as_json
from ._table import Table
from ._variable import Variable, label_of, read_variables

#: For each known variable: a label, a bool, a number, a list of weights, or None if it is missing.
Known: TypeAlias = Mapping[str, object]

PICKLE_VERSION = 1
#: How many questions keep their plans.
_KEPT_QUESTIONS = 256


class Program:
    """A checked Bayesian program, from `load`, `parse` or `discover`. It never changes, and threads may share it.

    A question is a declared name, or is written out like `P(Lung | Smoke Xray?)`. Given a frame in place of
    one case, a call returns a frame of the same library, with a row of results for each row.
    """

    def __init__(
        self, native: _native.Program, settings: str, learned: Learned | None = None
    ) -> None:
        self._native = native
        self._settings = settings
        self._question = lru_cache(_KEPT_QUESTIONS)(partial(Question, native))
        #: How it went, if `learn` made this program.
        self.learned = learned

    @cached_property
    def variables(self) -> dict[str, Variable]:
        return {
            variable.name: variable
            for variable in read_variables(self._native.variables())
        }

    @property
    def questions(self) -> list[str]:
        return [
            question["name"]
            for question in self._outline["questions"]
            if question["name"]
        ]

    @property
    def arcs(self) -> list[tuple[str, str]]:
        """Each parent with its child."""
        names = list(self.variables)
        return [
            (names[parent], names[child])
            for parent, child, is_arrow in self._outline["links"]
            if is_arrow
        ]

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """Those found while loading. `check` finds more."""
        return read_diagnostics(self._native.warnings())

    @property
    def text(self) -> str:
        """The program as a `.bp` file."""
        return self._native.text(self._native.path())

    def check(self) -> tuple[Diagnostic, ...]:
        """What `bp check` finds: it also plans each question, and proves the expectations."""
        return read_diagnostics(
            _native.check(
                self._native.path(), dict(self._native.files()), self._settings
            )
        )

    @overload
    def ask(
        self,
        question: str,
        known: Frame,
        *,
        smooth: bool = False,
        **asking: Unpack[AskingRows],
    ) -> Any: ...
    @overload
    def ask(
        self, question: str, known: Known | None = None, **asking: Unpack[Asking]
    ) -> Answer: ...
    def ask(
        self, question: str, known: Any = None, *, smooth: bool = False, **asking: Any
    ) -> Any:
        """The distribution of the searched variables.

        For a filter, a frame's rows are its time steps, and `smooth` judges each by the later ones too.
        """
        asked = self._question(question)
        wanted = "smoothed" if smooth else "distribution"
        if type(known) is not dict:
            if is_frame(known):
                return asked.find_each(wanted, known, asking)
            known = case_of(known)
        if smooth:
            raise TypeError("`smooth` needs a frame, whose rows are the time steps")
        p = None if asking else asked.native.ask_quickly(known)
        return Answer(
            asked.searched, asked.find(wanted, known, asking) if p is None else p
        )

    @overload
    def marginals(
        self,
        known: Frame,
        *,
        only: Sequence[str] | None = None,
        do: Sequence[str] = (),
        **asking: Unpack[AskingRows],
    ) -> Any: ...
    @overload
    def marginals(
        self,
        known: Known | None = None,
        *,
        only: Sequence[str] | None = None,
        do: Sequence[str] = (),
        **asking: Unpack[Asking],
    ) -> Marginals: ...
    def marginals(
        self,
        known: Any = None,
        *,
        only: Sequence[str] | None = None,
        do: Sequence[str] = (),
        **asking: Any,
    ) -> Any:
        """The posterior of every variable, or of `only` some. The known variables in `do` are set from outside."""
        asked = self._question(None, None if only is None else _names(only), _names(do))
        if is_frame(known):
            return asked.find_each("marginals", known, asking)
        return Marginals(asked.layout, asked.find("marginals", known, asking))

    @overload
    def best(
        self, question: str | None, known: Frame, **asking: Unpack[AskingRows]
    ) -> Any: ...
    @overload
    def best(
        self, question: str | None, known: Known | None = None, **asking: Unpack[Asking]
    ) -> Best: ...
    def best(self, question: str | None, known: Any = None, **asking: Any) -> Any:
        """The most probable joint value of the searched variables, or without a question of all.

        For a filter's frame it is the most probable path.
        """
        asked = self._question(question)
        if is_frame(known):
            return asked.find_each("best", known, asking)
        return Best(str(asked.find("best", known, asking)))

    @overload
    def choose(
        self, question: str, known: Frame, **asking: Unpack[AskingRows]
    ) -> Any: ...
    @overload
    def choose(self, question: str, known: Known | None = None) -> Advice: ...
    def choose(self, question: str, known: Any = None, **asking: Any) -> Any:
        """The expected utility of each option of a `choose`, and the best."""
        asked = self._question(question)
        if is_frame(known):
            return asked.find_each("advice", known, asking)
        return read_advice(str(asked.find("advice", known, asking)))

    def solve(self) -> dict[str, Any]:
        """The best policies and their expected utility, as in `bp solve --format json`."""
        return dict(json.loads(self._native.solve()))

    def filter(self, question: str) -> Filter:
        """Starts a filter, to be stepped one call at a time."""
        native = _native.Filter(self._native, question)
        return Filter(
            native, self._question(question).searched, partial(self.filter, question)
        )

    def sample(
        self,
        rows: int,
        known: Known | None = None,
        *,
        seed: int = 0,
        library: Library = "pandas",
    ) -> Any:
        """A frame of random rows, given any known values. They are those of `bp sample`."""
        asked = self._question(None)
        return _frames.frame_of(
            asked.native.draw(case_of(known), rows, seed), asked.searched, library
        )

    def learn(
        self, data: Data, *, held_out: Data = (), **learning: Unpack[Learning]
    ) -> Program:
        """A new program, with the counts of `data` added to its `learned` tables."""
        sources = _frames.sources_of(data), _frames.sources_of(held_out)
        return self._taught(*_native.learn(self._native, *sources, as_json(learning)))

    def score(
        self,
        data: Data,
        *,
        target: str | None = None,
        folds: int | None = None,
        **learning: Unpack[Learning],
    ) -> Score:
        """How well it fits `data` and predicts a `target`. With `folds`, it learns again for each."""
        if folds is None and (learning.get("all") or learning.get("prior") is not None):
            raise TypeError(
                "`all` and `prior` say how each fold is learned, and need `folds`"
            )
        return Score(
            **json.loads(
                _native.score(
                    self._native,
                    _frames.sources_of(data),
                    target,
                    folds,
                    as_json(learning),
                )
            )
        )

    def save(self, path: Path) -> None:
        """Writes its `.bp` text, with comments, questions and counts. The file is replaced all at once."""
        path = os.path.abspath(path)
        if not path.lower().endswith(".bp"):
            raise ValueError(
                f"{path!r} does not end in .bp; `convert` writes the other formats"
            )
        self._spare(path, but=self._native.path())
        self._native.save(path)

    def convert(self, path: Path) -> None:
        """Writes it in the format that the extension names, as `bp convert` does."""
        self._spare(path)
        self._native.convert(os.fspath(path))

    def emit(
        self,
        lang: Literal["rust", "c", "csharp", "js", "d.ts"] = "rust",
        *,
        swappable: bool = False,
        monitor: bool = False,
    ) -> str:
        """Its generated code, as `bp emit` prints it. `d.ts` gives the declarations of the JavaScript."""
        return self._native.emit(lang, swappable, monitor)

    def table(self, variable: str, given: Known | None = None) -> Table:
        """The table of the term that has `variable` on its left: its first rows, or those with the `given` values."""
        names = list(self.variables)
        for position, term in enumerate(self._outline["terms"]):
            if variable in (names[it] for it in term["left"]):
                pinned = {
                    name: label_of(value) for name, value in (given or {}).items()
                }
                for stranger in pinned.keys() - {
                    names[it] for it in term["left"] + term["right"]
                }:
                    raise KeyError(f"{stranger!r} is not a variable of {term['name']}")
                if term["remark"]:
                    raise ValueError(f"{term['name']} has no table: {term['remark']}")
                return Table(
                    term["name"],
                    self._native.table(
                        as_json({"term": position, "pinned": pinned, "skipped": 0})
                    ),
                )
        raise KeyError(f"no term has {variable!r} on its left")

    def __repr__(self) -> str:
        return f"<Program {self._outline['name']!r}: {len(self.variables)} variables, questions {self.questions}>"

    def _repr_svg_(self) -> str | None:
        if len(self.variables) > _graph.MOST_NODES:
            return None
        # An undirected link points to the later variable, so that the graph has no cycle.
        links = (
            (a, b, True) if is_arrow else (min(a, b), max(a, b), False)
            for a, b, is_arrow in self._outline["links"]
        )
        return _graph.draw(list(self.variables), links)

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": PICKLE_VERSION,
            "path": self._native.path(),
            "files": dict(self._native.files()),
            "settings": self._settings,
            "learned": self.learned,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] > PICKLE_VERSION:
            raise ValueError(
                f"this pickle has version {state['version']}, which needs a later bp_lang; upgrade it"
            )
        native = _native.Program(state["path"], state["files"], state["settings"])
        Program.__init__(self, native, state["settings"], state["learned"])

    def __deepcopy__(self, memo: object) -> Program:
        return self

    @cached_property
    def _outline(self) -> dict[str, Any]:
        return dict(json.loads(self._native.outline()))

    def _taught(self, native: _native.Program, report: str) -> Program:
        return Program(native, self._settings, read_learned(report))

    def _spare(self, path: Path, but: str | None = None) -> None:
        """Refuses to write over a file that the program was read from."""
        for file, _ in self._native.files():
            if file != but and os.path.realpath(file) == os.path.realpath(path):
                raise ValueError(
                    f"the program needs {file!r} as it is; choose another name"
                )


def _names(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
