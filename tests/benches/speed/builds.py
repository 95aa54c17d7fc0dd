"""What the macro costs a user's build, against the same code pasted in."""

from collections.abc import Iterator
from pathlib import Path

from . import cargo, questions, timing, workers
from .cargo import Crate
from .results import Record
from .settings import ROOT, Settings

REBUILDS = 8
LARGE_NETWORKS = ["water", "munin"]
CELL, EDITED_CELL = "Low        | 0.001 ", "Low        | 0.002 "
DECIDE = """
fn main() {
    use bot::{H, Ne, State, Weapon};
    let (s, h, w, ow, ne) = (State::Flee, H::Low, Weapon::Weak, Weapon::Strong, Ne::One);
    let senses = bot::Decide { s, h, w, ow, hn: true, ne, pw: false, ph: false };
    println!("{:?}", bot::decide(senses).unwrap().probabilities());
}
"""


def rebuild_after_edit(_: Settings) -> Iterator[Record]:
    """Debug rebuilds after one cell of `bot.bp` changes, and after pasted code is touched."""
    path = ROOT / "examples/models/bot.bp"
    versions = [path.read_text(), path.read_text().replace(CELL, EDITED_CELL)]
    macro = Crate.new(
        "bot-macro", f'bp_macros::program!("bot.bp");{DECIDE}', macro=True
    )
    pasted = Crate.new("bot-pasted", cargo.emit(path) + DECIDE)
    for edit in range(REBUILDS + 1):
        macro.write("bot.bp", versions[edit % 2])
        (pasted.folder / "src/main.rs").touch()
        costs = {"macro": macro.build("debug"), "pasted": pasted.build("debug")}
        answers = {cargo.output(it.binary("debug")) for it in (macro, pasted)}
        if len(answers) != 1 + edit % 2:
            raise timing.WrongAnswer(f"after edit {edit}, the answers are {answers}")
        if edit > 0:
            yield from ({"way": way} | cost for way, cost in costs.items())


def large_networks(settings: Settings) -> Iterator[Record]:
    """Whole builds of a crate with a network's shared questions, its dependencies being built."""
    for network in settings.among(LARGE_NETWORKS):
        asked = questions.shared(network)
        model = workers.model_with(f"{network}-shared", asked)
        # rustc makes no machine code for a function that nothing uses.
        uses = " ".join(
            f"std::hint::black_box(model::q{it.index} as fn(_) -> _);" for it in asked
        )
        for way, profile in (
            ("macro", "debug"),
            ("pasted", "debug"),
            ("pasted", "release"),
        ):
            crate = Crate.new(f"{network}-{way}", "fn main() {}", macro=way == "macro")
            crate.build(profile)
            crate.forget()
            crate.write("src/main.rs", f"{_module(way, model)}\nfn main() {{ {uses} }}")
            cost = crate.build(profile)
            yield {"network": network, "way": way, "profile": profile} | cost


def _module(way: str, model: Path) -> str:
    return f'bp_macros::program!("{model}");' if way == "macro" else cargo.emit(model)
