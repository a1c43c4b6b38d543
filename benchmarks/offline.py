"""Make the site that asv publishes open from its folder, with no network and no server."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

# What asv's page would fetch from other hosts, by file name, and where npm's packages keep it.
_PACKAGES = (
    "blueimp-md5@2.19.0",
    "bootstrap@3.1.1",
    "flot@0.8.3",
    "flot-orderbars@1.0.0",
    "jquery@3.3.1",
    "stupid-table-plugin@1.1.3",
)
_FILES = {
    "jquery-3.3.1.min.js": "jquery/dist/jquery.min.js",
    "jquery.flot.min.js": "flot/jquery.flot.js",
    "jquery.flot.time.min.js": "flot/jquery.flot.time.js",
    "jquery.flot.selection.min.js": "flot/jquery.flot.selection.js",
    "jquery.flot.categories.min.js": "flot/jquery.flot.categories.js",
    "jquery.flot.orderBars.js": "flot-orderbars/js/jquery.flot.orderBars.js",
    "stupidtable.min.js": "stupid-table-plugin/stupidtable.min.js",
    "md5.min.js": "blueimp-md5/js/md5.min.js",
    "bootstrap.min.js": "bootstrap/dist/js/bootstrap.min.js",
    "bootstrap.min.css": "bootstrap/dist/css/bootstrap.min.css",
}
_REMOTE = re.compile(
    r'(src|href)="https://[^"]*/([^"/]+\.(?:js|css))"(?: (?:integrity|crossorigin)="[^"]*")*'
)

# Browsers refuse to fetch from a file: page, so jQuery is answered from a script that holds the results.
_ANSWER = """
$.ajaxTransport("json", function (request) {
    var text = RESULTS[decodeURIComponent(request.url.split("?")[0])];
    return {
        send: function (headers, done) {
            setTimeout(function () { text ? done(200, "success", {text: text}) : done(404, "error"); });
        },
        abort: function () {}
    };
});
"""


def fetch_scripts(folder: Path) -> Path:
    """Install the site's scripts under `folder` with npm, unless they are there. Returns where they are."""
    modules = folder / "node_modules"
    if not all((modules / file).exists() for file in _FILES.values()):
        npm = shutil.which("npm")
        if not npm:
            raise SystemExit("The dashboard's scripts come from npm, which is not on PATH: install Node.js.")
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps", "--prefix", folder]
        subprocess.run([npm, "install", *options, *_PACKAGES], check=True)
    return modules


def with_local_scripts(page: str) -> str:
    """asv's index.html, asking for nothing outside its folder."""
    page = _REMOTE.sub(lambda found: f'{found[1]}="vendor/{_FILES[found[2]]}"', page)
    return page.replace("</head>", '<script src="results.js"></script>\n</head>')


def _legible_with_one_commit(grid: str) -> str:
    """A history of one commit draws no line. So mark points, and open a chart along its first parameter."""
    alone = "Object.keys($.asv.main_json.revision_to_hash).length == 1"
    link = "href=\"#' + bm.name +"
    grid = grid.replace(link, f'{link} ({alone} ? "?x-axis=" + bm.param_names[0] : "") +')
    return grid.replace("shadowSize: 0", "points: {show: true}, shadowSize: 0").replace(
        "min: 0", "min: 0, autoscaleMargin: 0.3"
    )


def _with_named_categories(order_bars: str) -> str:
    """The plugin subtracts the x-axis's ends, and so draws no bars at all when those are names."""
    span = "minMaxValues[1] - minMaxValues[0]"
    return order_bars.replace(span, f"({span}) || plot.getData()[0].data.length")


def make_offline(site: Path, modules: Path) -> None:
    """Rewrite a freshly published site."""
    for file in _FILES.values():
        (site / "vendor" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(modules / file, site / "vendor" / file)
    shutil.copytree(modules / "bootstrap/dist/fonts", site / "vendor/bootstrap/dist/fonts")
    results = {path.relative_to(site).as_posix(): path.read_text("utf-8") for path in site.rglob("*.json")}
    (site / "results.js").write_text(f"var RESULTS = {json.dumps(results)};{_ANSWER}", "utf-8")
    for name, rewrite in (
        ("index.html", with_local_scripts),
        ("summarygrid.js", _legible_with_one_commit),
        (f"vendor/{_FILES['jquery.flot.orderBars.js']}", _with_named_categories),
    ):
        (site / name).write_text(rewrite((site / name).read_text("utf-8")), "utf-8")


def render(site: Path, browser: str, view: str = "") -> str:
    """The page as headless Chromium builds it, with every host name made to fail."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [
            browser,
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--virtual-time-budget=20000",
            "--window-size=1400,1000",
            f"--user-data-dir={profile}",
            f"--screenshot={site.parent / 'site.png'}",
            "--dump-dom",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # Chromium will not start as root without it.
            command.append("--no-sandbox")
        address = f"{(site / 'index.html').as_uri()}#{view}"
        return subprocess.run(
            [*command, address], check=True, capture_output=True, timeout=120
        ).stdout.decode()
