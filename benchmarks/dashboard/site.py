"""Give the site that asv publishes our front page and a page of commits, and let it open with no network."""

import html
import json
import re
import shutil
import subprocess
from pathlib import Path

from ..commits import git
from ..settings import ROOT

_HERE = Path(__file__).parent
_MODULES = ROOT / ".asv" / "npm" / "node_modules"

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

# Browsers refuse to fetch from a file: page, so this answers jQuery's requests from results.js.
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


# For each file, the text that is replaced and what replaces it.
PATCHES = {
    "index.html": {
        'src="summarygrid.js"': 'src="front.js"',
        "</head>": '<link href="front.css" rel="stylesheet"/>\n<script src="results.js"></script>\n</head>',
    },
    "graphdisplay.js": {
        # A chart has its plain title, and a line its plain name.
        ".text(bm_name);": ".text($.asv.main_json.benchmarks[bm_name].pretty_name || bm_name);",
        'parts.push(key + "-" + value);': 'parts.push(key == "line" ? value : key + "-" + value);',
        # asv would open a commit only once, however often it was clicked.
        "if (previous_hash !== commit_hash) {": "if (commit_hash) {",
    },
}
# This plugin subtracts the x-axis's ends, and so draws no bars at all when those are names.
_SPAN = "minMaxValues[1] - minMaxValues[0]"
_BARS = {_SPAN: f"({_SPAN}) || plot.getData()[0].data.length"}

_COMMITS = """<!doctype html>
<meta charset="utf-8"><title>Commits</title>
<style>
body {{ font: 15px/1.4 sans-serif; margin: 2em; max-width: 60em; }}
body:has(:target) section:not(:target) {{ display: none; }}
section {{ scroll-margin: 10em; }}
pre {{ white-space: pre-wrap; }}
</style>
<p><a href="index.html">Charts</a> · <a href="commits.html">All measured commits</a></p>
{}
"""


def patched(name: str, text: str, patches: dict[str, str]) -> str:
    for old, new in patches.items():
        if text.count(old) != 1:
            raise RuntimeError(
                f"{name} has changed: {old!r} occurs {text.count(old)} times. Update {__file__}"
            )
        text = text.replace(old, new)
    return text


def with_local_scripts(page: str) -> str:
    """asv's index.html, asking for nothing outside its folder."""
    page = _REMOTE.sub(
        lambda found: f'{found[1]}="vendor/{_FILES[found[2]]}"' if found[2] in _FILES else found[0], page
    )
    if remote := re.search(r"<(?:script|link|img)[^>]*//[^>]*>", page):
        raise RuntimeError(f"index.html has changed: it asks for {remote[0]}. Update {__file__}")
    return page


def fetch_scripts() -> bool:
    """Install the site's scripts with npm, unless they are there. Returns whether they now are."""
    if all((_MODULES / file).exists() for file in _FILES.values()):
        return True
    if npm := shutil.which("npm"):
        _MODULES.parent.mkdir(parents=True, exist_ok=True)
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--legacy-peer-deps"]
        subprocess.run([npm, "install", *options, "--prefix", _MODULES.parent, *_PACKAGES], check=True)
    return bool(npm)


def commits_page(measured: list[str], hash_length: int) -> str:
    """Each commit, with the changes to the package since the one before it. `measured` is oldest first."""
    sections = []
    for before, commit in zip([None, *measured], measured, strict=False):
        subject, _, body = git("log", "-1", "--format=%s%n%H%n%ad%n%n%b", "--date=iso", commit).partition(
            "\n"
        )
        span = f"{before}..{commit}" if before else f"{commit}^!"
        changes = git("log", "--format=%n%h %s", "--name-only", "--relative=src/segmeans", span, "--", "src")
        changes = re.sub(r"\n+(?=\S+$)", "\n        ", changes, flags=re.MULTILINE)
        subject, body, changes = map(html.escape, (subject, body, changes or "None."))
        sections.append(
            f'<section id="{commit[:hash_length]}"><h1>{subject}</h1><pre>{body}</pre>'
            f"<h2>Changes to the package since the point before</h2><pre>{changes}</pre></section>"
        )
    return _COMMITS.format("\n".join(reversed(sections)))


def _rewrite(path: Path, patches: dict[str, str]) -> None:
    path.write_text(patched(path.name, path.read_text("utf-8"), patches), "utf-8")


def finish(site: Path) -> None:
    """Rewrite a freshly published site."""
    for name, patches in PATCHES.items():
        _rewrite(site / name, patches)
    for name in ("front.js", "front.css"):
        shutil.copy(_HERE / name, site)
    results = {path.relative_to(site).as_posix(): path.read_text("utf-8") for path in site.rglob("*.json")}
    (site / "results.js").write_text(f"var RESULTS = {json.dumps(results)};{_ANSWER}", "utf-8")
    index = json.loads(results["index.json"])
    measured = [index["revision_to_hash"][at] for at in sorted(index["revision_to_hash"], key=int)]
    (site / "commits.html").write_text(commits_page(measured, index["hash_length"]), "utf-8")

    if not fetch_scripts():
        print("npm is not on PATH, so the site will fetch its scripts from the network.")
        return
    for file in _FILES.values():
        (site / "vendor" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(_MODULES / file, site / "vendor" / file)
    shutil.copytree(_MODULES / "bootstrap/dist/fonts", site / "vendor/bootstrap/dist/fonts")
    _rewrite(site / "vendor" / _FILES["jquery.flot.orderBars.js"], _BARS)
    (site / "index.html").write_text(with_local_scripts((site / "index.html").read_text("utf-8")), "utf-8")
