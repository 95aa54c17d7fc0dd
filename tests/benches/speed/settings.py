"""Where things are, and what the command line chose."""

import os
from dataclasses import dataclass
from pathlib import Path

from .results import Record

ROOT = Path(__file__).resolve().parents[3]
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
SCRATCH = TARGET / "speed"
SHARED = Path(os.environ.get("BP_SHARED", ROOT.parent / "shared")).resolve()


@dataclass(frozen=True)
class Settings:
    """An empty list of networks or peers means all of them."""

    networks: list[str]
    peers: list[str]
    timeout: float
    seed: int

    def covers(self, record: Record) -> bool:
        """Whether this run measures what `record` is about."""
        return all(
            not chosen or key not in record or record[key] in chosen
            for key, chosen in (("network", self.networks), ("peer", self.peers))
        )

    def among(self, networks: list[str]) -> list[str]:
        return [name for name in networks if self.covers({"network": name})]


def write_if_changed(path: Path, text: str) -> Path:
    """Leaves an equal file untouched, so that Cargo does not rebuild."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
    return path
