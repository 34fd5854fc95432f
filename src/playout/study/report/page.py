"""The report as one file, with nothing left to load."""

import re
from pathlib import Path

from playout.export.html_export import PAGE
from playout.study import differences
from playout.study.figures import Figures
from playout.study.findings import describe_play, findings_of
from playout.study.report import sections
from playout.study.report.markup import Content, Markup, tag

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
_THEMES = re.compile(r'^:root(?:\[data-theme="dark"\])? \{.*?^\}', re.MULTILINE | re.DOTALL)
_SCRIPT = """
const setTheme = (isDark) => { document.documentElement.dataset.theme = isDark ? "dark" : "light"; };
setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
document.querySelector("#theme").onclick = () => setTheme(document.documentElement.dataset.theme !== "dark");
"""
_LIMITS = (
    "Whiskers and bands are 95% intervals. These figures describe play by tree search, which neither bluffs "
    "nor bargains as people do, and a move that it shuns may be one whose use lies too deep for its budget."
)


def of_study(study: Figures) -> str:
    return _page(study.name, describe_play(study), _whole(study))


def of_variants(studies: differences.Studies) -> str:
    each = (
        tag("details.variant", tag("summary", name), tag("p.note", describe_play(study)), _whole(study))
        for name, study in studies.items()
    )
    return _page(
        " and ".join(dict.fromkeys(study.name for study in studies.values())),
        differences.describe(studies),
        sections.findings(differences.findings_of(studies)),
        sections.side_by_side(studies),
        tag("h2.part", "Each variant in full"),
        each,
    )


def _whole(study: Figures) -> Content:
    return sections.findings(findings_of(study)), sections.cards(study)


def _page(title: str, description: str, *content: Content) -> str:
    """A whole document. Its colour themes are taken from the viewer's style sheet."""
    style = _THEMES.findall((PAGE / "style.css").read_text(encoding="utf-8"))
    style.append(Path(__file__).with_name("style.css").read_text(encoding="utf-8"))
    head = Markup(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    )
    body = (
        tag("header", tag("b", "Playout"), tag("span", "study"), tag("button", "Theme", id="theme")),
        tag("main", tag("h1", title), tag("p.note", description), content, tag("p.note.limits", _LIMITS)),
        tag("script", Markup(_SCRIPT)),
    )
    titled = tag("head", head, tag("title", f"{title}: a study"), tag("style", Markup("\n".join(style))))
    return "<!doctype html>\n" + tag("html", titled, tag("body", body), lang="en")
