"""Runs Python with the given arguments, and then prints its seconds and its peak MB.

A child's peak memory starts at its parent's, so this small process stands in between. Run it by
its path: with `-m`, it would import the package, and NumPy with it.
"""

import resource
import subprocess
import sys
import time

RSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e3
"""macOS counts bytes, and Linux kilobytes."""


def main() -> int:
    began = time.perf_counter()
    status = subprocess.call([sys.executable, *sys.argv[1:]])
    seconds = time.perf_counter() - began
    peak_mb = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / RSS_PER_MB
    print(f"\n{seconds} {peak_mb}")
    return status


if __name__ == "__main__":
    sys.exit(main())
