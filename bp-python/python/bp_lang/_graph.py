"""A program's graph as SVG, in layers from the parents down."""

import itertools
import statistics
from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter
from html import escape

#: A larger graph would be too small to read.
MOST_NODES = 200
_CHARACTER = 7.3
_PADDING = 10
_GAP = 14
_NODE_HEIGHT = 26
_LAYER_HEIGHT = 70
_SWEEPS = 12

#: A parent, a child, and whether the line between them is an arrow.
Link = tuple[int, int, bool]


def draw(names: Sequence[str], links: Iterable[Link]) -> str:
    widths = [_CHARACTER * len(name) + 2 * _PADDING for name in names]
    links = list(links)
    depths = _depths(len(names), links)
    # A line that skips layers gets a node of no width in each, so that it passes between the others.
    routes = []
    for parent, child, is_arrow in links:
        skipped = range(depths[parent] + 1, depths[child])
        routes.append(
            ([parent, *range(len(depths), len(depths) + len(skipped)), child], is_arrow)
        )
        depths += skipped
        widths += [0] * len(skipped)
    centres = _centres(
        depths,
        widths,
        [pair for route, _ in routes for pair in itertools.pairwise(route)],
    )
    tops = [depth * _LAYER_HEIGHT + 1 for depth in depths]

    shapes = []
    for route, is_arrow in routes:
        path = ""
        for above, below in itertools.pairwise(route):
            start, end = tops[above] + _NODE_HEIGHT, tops[below]
            # Lines enter a node side by side, each from its own direction.
            reach = min(widths[below] / 4, abs(centres[above] - centres[below]) / 6)
            entry = centres[below] + (
                reach if centres[above] > centres[below] else -reach
            )
            path += f"{'L' if path else 'M'}{centres[above]:.0f} {start}C{centres[above]:.0f} {start + 22} {entry:.0f} {end - 22} {entry:.0f} {end}"
        shapes.append(f'<path d="{path}" fill="none" stroke="#888"/>')
        if is_arrow:
            shapes.append(f'<path d="M{entry:.0f} {end}l-4 -8h8z" fill="#888"/>')
    for name, centre, top, width in zip(names, centres, tops, widths, strict=False):
        shapes.append(
            f'<rect x="{centre - width / 2:.0f}" y="{top}" width="{width:.0f}" height="{_NODE_HEIGHT}" rx="6" fill="#e8f0fe" stroke="#4285f4"/>'
            f'<text x="{centre:.0f}" y="{top + 17}" text-anchor="middle" fill="#111">{escape(_printable(name))}</text>'
        )
    right = (
        max(
            (centre + width / 2 for centre, width in zip(centres, widths, strict=True)),
            default=0,
        )
        + 2
    )
    bottom = max(tops, default=0) + _NODE_HEIGHT + 2
    size = f'width="{right:.0f}" height="{bottom}" viewBox="0 0 {right:.0f} {bottom}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="monospace" font-size="12">{"".join(shapes)}</svg>'


def _depths(count: int, links: Sequence[Link]) -> list[int]:
    """Each node is below its parents, and otherwise just above its highest child."""
    parents: dict[int, list[int]] = {node: [] for node in range(count)}
    for parent, child, _ in links:
        parents[child].append(parent)
    depths = [0] * count
    order = list(TopologicalSorter(parents).static_order())
    for node in order:
        depths[node] = max((depths[parent] + 1 for parent in parents[node]), default=0)
    for node in reversed(order):
        depths[node] = min(
            (depths[child] - 1 for parent, child, _ in links if parent == node),
            default=depths[node],
        )
    return depths


def _centres(
    depths: Sequence[int], widths: Sequence[float], pairs: Iterable[tuple[int, int]]
) -> list[float]:
    """Sweeps down and up, and moves each node towards its neighbours in the layer that was placed before."""
    neighbours: list[tuple[list[int], list[int]]] = [([], []) for _ in depths]
    for above, below in pairs:
        neighbours[below][0].append(above)
        neighbours[above][1].append(below)
    layers: list[list[int]] = [[] for _ in range(max(depths, default=0) + 1)]
    for node, depth in enumerate(depths):
        layers[depth].append(node)
    centres = [0.0] * len(depths)
    for sweep in range(_SWEEPS):
        is_upward = sweep % 2
        for layer in reversed(layers) if is_upward else layers:
            wanted = {
                node: statistics.fmean(
                    centres[it] for it in neighbours[node][is_upward] or [node]
                )
                for node in layer
            }
            layer.sort(key=wanted.__getitem__)
            for node, centre in zip(
                layer,
                _spread([wanted[it] for it in layer], [widths[it] for it in layer]),
                strict=True,
            ):
                centres[node] = centre
    left = min(
        (centre - width / 2 for centre, width in zip(centres, widths, strict=True)),
        default=0,
    )
    return [centre - left + 1 for centre in centres]


def _spread(wanted: Sequence[float], widths: Sequence[float]) -> list[float]:
    """The centres nearest to those `wanted` that leave a gap between nodes. Crowded ones move as a block."""
    offsets = list(
        itertools.accumulate(
            ((a + b) / 2 + _GAP for a, b in itertools.pairwise(widths)), initial=0.0
        )
    )
    blocks: list[list[float]] = []
    for centre, offset in zip(wanted, offsets, strict=False):
        blocks.append([centre - offset])
        while len(blocks) > 1 and statistics.fmean(blocks[-2]) > statistics.fmean(
            blocks[-1]
        ):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    starts = [
        start for block in blocks for start in [statistics.fmean(block)] * len(block)
    ]
    return [start + offset for start, offset in zip(starts, offsets, strict=False)]


def _printable(name: str) -> str:
    """XML cannot hold control characters, even as escapes."""
    return "".join(it if it.isprintable() else repr(it)[1:-1] for it in name)
