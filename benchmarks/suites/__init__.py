"""The asv suites. Each parameter's cheapest value comes first, and that is the one CI runs."""

import sys
from pathlib import Path

# asv imports this folder as a package of its own, with no way to the rest of benchmarks/.
_ROOT = str(Path(__file__).resolve().parents[2])
if _ROOT not in sys.path:
    sys.path.append(_ROOT)
