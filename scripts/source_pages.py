"""A MkDocs hook that gives the site a page for each repository file or folder that the manual links to.

The manual writes such a link as `../examples/nim.py`, which a repository browser follows as it is.
"""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.pages import Page

ROOT = Path(__file__).parent.parent
OUTSIDE_LINK = re.compile(r"\]\(\.\./([^)#]+?)/?(?:#[^)]*)?\)")
FOLDER = "source"
FRONT_MATTER = "---\nsearch:\n  exclude: true\n---\n"


def page_of(path: Path) -> str:
    return f"{FOLDER}/{path.relative_to(ROOT).as_posix()}.md"


def pages_for(path: Path) -> Iterator[tuple[str, str]]:
    """The address and Markdown of a file's page, or of a folder's and those of all the Python below it."""
    if path.is_dir():
        inside = sorted(path.rglob("*.py"))
        here = posixpath.dirname(page_of(path))
        body = "\n".join(
            f"- [`{file.relative_to(path).as_posix()}`]({posixpath.relpath(page_of(file), here)})"
            for file in inside
        )
        for file in inside:
            yield from pages_for(file)
    else:
        body = f"````{path.suffix[1:]}\n{path.read_text(encoding='utf-8')}````"
    yield page_of(path), f"{FRONT_MATTER}# `{path.relative_to(ROOT).as_posix()}`\n\n{body}\n"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages: dict[str, str] = {}
    for file in files.documentation_pages():
        for target in OUTSIDE_LINK.findall(file.content_string):
            if not (ROOT / target).exists():
                raise PluginError(f"{file.src_uri} links to ../{target}, which does not exist")
            pages.update(pages_for(ROOT / target))
    for address, text in pages.items():
        files.append(File.generated(config, address, content=text, inclusion=InclusionLevel.NOT_IN_NAV))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.src_uri.startswith(f"{FOLDER}/"):
        return markdown
    return OUTSIDE_LINK.sub(lambda link: f"]({page_of(ROOT / link[1])})", markdown)
