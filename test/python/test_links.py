"""The links of the README and the manual lead somewhere, and nothing in docs/ is out of reach."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each relative link or picture."""
    for target in re.findall(r'(?:\]\(|src=")([^)"\s]+)', re.sub(r"`[^`\n]*`", "", prose(page))):
        if not re.match(r"\w+:", target):
            path, _, anchor = target.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_and_anchor_resolves():
    found = [(page.name, file, anchor) for page in PAGES for file, anchor in links(page)]
    assert len(found) > 400
    assert [
        f"{page}: {file.name}#{anchor}"
        for page, file, anchor in found
        if not file.exists() or (anchor and anchor not in anchors(file))
    ] == []


def test_every_page_is_in_the_index():
    assert set(DOCS.glob("*.md")) - {file for file, _ in links(DOCS / "index.md")} == set()


def test_every_picture_is_shown():
    assert set((DOCS / "images").iterdir()) - {file for page in PAGES for file, _ in links(page)} == set()
