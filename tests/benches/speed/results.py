"""Raw results: a file of JSON lines for each part."""

import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Results:
    folder: Path

    def __getitem__(self, part: str) -> list[Record]:
        path = self.folder / f"{part}.jsonl"
        lines = path.read_text().splitlines() if path.exists() else []
        return [json.loads(line) for line in lines]

    def has(self, parts: list[str]) -> bool:
        return all(self[part] for part in parts)

    def write(
        self, part: str, records: Iterable[Record], replaced: Callable[[Record], bool]
    ) -> None:
        """Stores `records` with the old ones that are not `replaced`, once all have come."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lines = [json.dumps(record) for record in self[part] if not replaced(record)]
        for record in records:
            lines.append(json.dumps(record))
            print(lines[-1], file=sys.stderr)
        draft = self.folder / f"{part}.draft"
        draft.write_text("".join(f"{line}\n" for line in lines))
        draft.replace(self.folder / f"{part}.jsonl")
