"""Run the asv suites on the current commit, in this environment, and publish a site that needs no network."""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from .offline import fetch_scripts, make_offline, render

ROOT = Path(__file__).resolve().parents[1]
SITE = ROOT / ".asv" / "html"


def _asv(*arguments: str, check: bool = True) -> int:
    return subprocess.run([sys.executable, "-m", "asv", *arguments], cwd=ROOT, check=check).returncode


def _check_in_browser() -> None:
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    measured = max(SITE.glob("graphs/summary/*.json"), key=lambda path: path.stat().st_size, default=None)
    if not measured:
        raise SystemExit("No benchmark was measured.")
    if not browser:
        print("Chromium is not on PATH, so the site was not checked.")
    elif 'class="flot-base"' in render(SITE, browser, measured.stem):
        print(f"Headless Chromium drew a chart with no network: {SITE.parent / 'site.png'}")
    else:
        raise SystemExit(f"Headless Chromium drew no chart: see {SITE.parent / 'site.png'}")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.dashboard", description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="the folder that holds bsds/")
    parser.add_argument("--only", default=".", metavar="PATTERN", help="a regular expression for benchmarks")
    parser.add_argument("--quick", action="store_true", help="time each call once: rough figures")
    arguments = parser.parse_args()
    if arguments.data:
        os.environ["SEGMEANS_DATA"] = str(arguments.data.resolve())

    modules = fetch_scripts(ROOT / ".asv" / "npm")
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    _asv("machine", "--yes")
    # asv saves nothing without the hash, nor with its own --quick.
    options = ["--python=same", f"--set-commit-hash={commit}", "--show-stderr", f"--bench={arguments.only}"]
    if sys.platform == "linux":  # Otherwise every figure waits for Numba and the peers to be imported.
        options.append("--launch-method=forkserver")
    failed = _asv("run", *options, *["--attribute=repeat=1"] * arguments.quick, check=False)
    _asv("publish")
    make_offline(SITE, modules)
    _check_in_browser()
    print(f"Open {(SITE / 'index.html').as_uri()}")
    if failed:
        print("Some benchmarks failed; see above.", file=sys.stderr)
    return failed


if __name__ == "__main__":
    sys.exit(main())
