"""`python -m tests.benchmarks [NAME ...]` runs the named benchmarks, or all of them. It needs Linux and uv."""

import sys

from tests.benchmarks import side_by_side, wide, window

BENCHMARKS = {one.__name__: one for module in (side_by_side, window, wide) for one in module.BENCHMARKS}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark called {', '.join(unknown)}. Choose from {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
