"""Tables and bars for a notebook. Colours are translucent, so that they suit light and dark themes."""

import heapq
import itertools
from collections.abc import Iterable, Mapping, Sequence
from html import escape

Outcome = tuple[tuple[str, ...], float]

MOST_OUTCOMES = 32
MOST_PICTURES = 64
_BLUE = "66,133,244"
_NOT_EXACT = "<p>This answer is not exact.</p>"


def heaviest(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """The outcomes that are shown, in their own order."""
    kept = heapq.nlargest(MOST_OUTCOMES, enumerate(outcomes), key=lambda it: it[1][1])
    return [outcome for _, outcome in sorted(kept)]


def answer(
    names: Sequence[str],
    shown: Sequence[Outcome],
    count: int,
    normals: Mapping[str, tuple[float, float]],
    is_exact: bool,
) -> str:
    """A bar for each of the `shown` outcomes, of which there are `count` in all, and a line for each real."""
    parts = []
    if shown:
        rows = [
            [*map(heading, labels), f"<td>{p:.4g}</td>", _bar(p)] for labels, p in shown
        ]
        caption = (
            f"The {len(shown)} most probable of {count:,}" if count > len(shown) else ""
        )
        parts.append(table([[*map(heading, [*names, "p", ""])]], rows, caption))
    if normals:
        rows = [
            [heading(name), f"<td>{mean:.6g}</td>", f"<td>{sd:.4g}</td>"]
            for name, (mean, sd) in normals.items()
        ]
        parts.append(table([[*map(heading, ["", "mean", "sd"])]], rows))
    return "".join(parts) + ("" if is_exact else _NOT_EXACT)


def gallery(pictures: Iterable[str], count: int, is_exact: bool) -> str:
    shown = "".join(
        f"<div>{picture}</div>" for picture in itertools.islice(pictures, MOST_PICTURES)
    )
    more = (
        f"<p>The first {MOST_PICTURES} of {count:,} variables</p>"
        if count > MOST_PICTURES
        else ""
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:0 2em">{shown}</div>{more}{"" if is_exact else _NOT_EXACT}'


def table(
    head: Iterable[Iterable[str]], body: Iterable[Iterable[str]], caption: str = ""
) -> str:
    """`head` and `body` are rows of whole cells."""

    def rows(part: Iterable[Iterable[str]]) -> str:
        return "".join(f"<tr>{''.join(cells)}</tr>" for cells in part)

    below = (
        f'<caption style="caption-side:bottom">{escape(caption)}</caption>'
        if caption
        else ""
    )
    # These classes keep a notebook from reading `$` in a label as mathematics.
    return f'<table class="tex2jax_ignore mathjax_ignore">{below}<thead>{rows(head)}</thead><tbody>{rows(body)}</tbody></table>'


def heading(text: str) -> str:
    return f"<th>{escape(text)}</th>"


def shaded(p: float) -> str:
    return f'<td style="background:rgba({_BLUE},{0.6 * min(p, 1):.2f})">{p:.4g}</td>'


def _bar(p: float) -> str:
    return f'<td><div style="width:8em"><div style="width:{p:.1%};height:0.9em;background:rgba({_BLUE},0.8)"></div></div></td>'
