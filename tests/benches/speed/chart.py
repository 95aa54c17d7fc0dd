"""The chart: the shared questions, the bot's decision, and the bare circuits."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from . import summary
from .results import Results
from .text import duration, times

PARTS = ["engine", "peers", "decision", "circuits", "others"]
BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "speed",
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}


def draw(results: Results, path: Path) -> None:
    with matplotlib.rc_context(STYLE):
        figure = Figure(figsize=(10, 5.2), layout="constrained")
        axes = figure.subplot_mosaic("QD;QC", width_ratios=[4, 3], height_ratios=[2, 3])
        _questions(axes["Q"], results)
        _decision(axes["D"], results)
        _circuits(axes["C"], results)
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def _questions(axes: Axes, results: Results) -> None:
    contests = summary.contests(results)
    for heavy, label, colour, marker in (
        (False, "light", BLUE, "o"),
        (True, "heavy", ORANGE, "s"),
    ):
        kept = [it for it in contests if it.is_heavy == heavy]
        theirs = [it.fastest["per_case_s"] for it in kept]
        ours = [it.ours["per_case_s"] for it in kept]
        axes.scatter(
            theirs,
            ours,
            16,
            colour,
            marker=marker,
            alpha=0.75,
            label=f"{len(kept)} {label}",
        )
    fastest = [it.fastest["per_case_s"] for it in contests]
    ends = (min(fastest) / 2, max(fastest) * 2)
    for gain, label in ((1, "as fast"), (10, "10× as fast"), (100, "100×")):
        axes.plot(
            ends, [end / gain for end in ends], color=GREY, linewidth=0.7, zorder=0
        )
        axes.text(ends[1], ends[1] / gain, f" {label}", color=GREY, va="center")
    axes.set(xscale="log", yscale="log", xlim=ends, title="A case on real networks")
    axes.set(xlabel="The fastest peer, called from Python", ylabel="bp, at run time")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
        axis.set_minor_locator(NullLocator())
    axes.legend(loc="upper left", title="Questions")


def _decision(axes: Axes, results: Results) -> None:
    seconds = summary.decision(results)
    colours = [GREY if way == "hand-written" else BLUE for way in seconds]
    bars = axes.barh(
        [way.capitalize() for way in seconds], list(seconds.values()), color=colours
    )
    axes.bar_label(bars, [duration(it) for it in seconds.values()], padding=3)
    axes.set(
        title="The bot's decision", xticks=[], xlim=(0, max(seconds.values()) * 1.25)
    )
    axes.spines["bottom"].set_visible(False)
    axes.invert_yaxis()


def _circuits(axes: Axes, results: Results) -> None:
    for part, label, colour, marker in (
        ("circuits", "shared questions", BLUE, "o"),
        ("others", "other questions", ORANGE, "s"),
    ):
        gains = [it["circuit_s"] / it["generated_s"] for it in results[part]]
        networks = [it["network"] for it in results[part]]
        axes.scatter(
            gains, networks, 16, colour, marker=marker, alpha=0.75, label=label
        )
    axes.axvline(1, ymax=0.82, color=GREY, linewidth=0.7, zorder=0)
    axes.set(xscale="log", title="Generated code on real networks", ylim=(3.5, -1.2))
    axes.set(xlabel="Speed over Compiled Knowledge's bare circuit")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda gain, _: times(gain)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.legend(loc="upper right", ncols=2, columnspacing=0.5, handletextpad=0)
