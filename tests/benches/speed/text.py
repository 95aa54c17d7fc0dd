"""Figures and tables as Markdown."""

from collections.abc import Iterable, Sequence

from .results import Record


def figure(number: float) -> str:
    """Three significant digits, and no exponent."""
    return f"{float(f'{number:.3g}'):,.15g}"


def times(ratio: float) -> str:
    return f"{figure(ratio)}×"


def duration(seconds: float) -> str:
    for unit, scale in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{figure(seconds * scale)} {unit}"
    return f"{figure(seconds)} s"


def mebibytes(count: float) -> str:
    return f"{count / 2**20:,.0f} MiB"


def name(record: Record) -> str:
    return f"{record['network']} {record['question']}"


def table(header: str, rows: Iterable[Sequence[object]], words: int = 1) -> str:
    """`header` has its titles between bars. The first `words` columns are not figures."""
    titles = header.split(" | ")
    rule = "|" + "---|" * words + "--:|" * (len(titles) - words)
    lines = [f"| {' | '.join(map(str, row))} |" for row in rows]
    return "\n".join([f"| {header} |", rule, *lines])
