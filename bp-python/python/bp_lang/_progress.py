"""The bar that the Rust half shows while a long call runs."""

import sys

from tqdm import tqdm


class Bar:
    def __init__(self) -> None:
        is_watched = "ipykernel" in sys.modules or (
            sys.stderr is not None and sys.stderr.isatty()
        )
        # Left out, `disable` follows TQDM_DISABLE.
        self._bar = (
            tqdm(leave=False, unit=" rows", unit_scale=True)
            if is_watched
            else tqdm(disable=True)
        )

    def show(self, rows_done: int, rows_in_all: int, stage: str) -> None:
        if self._bar.disable:
            return
        self._bar.total = rows_in_all or None
        self._bar.n = rows_done
        self._bar.bar_format = None if rows_done and not stage else "{desc} [{elapsed}]"
        self._bar.set_description_str(stage or "bp")

    def close(self) -> None:
        self._bar.close()
