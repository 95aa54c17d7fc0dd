"""The parts of `compare.py`."""

import os

# Every engine gets one thread. numpy reads these when it is first imported.
for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ[_name] = "1"
