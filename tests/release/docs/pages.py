# SPDX-License-Identifier: MIT
"""Reads a Markdown page into its code blocks, code spans, links and anchors."""

import re
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from urllib.parse import unquote, urlsplit


@dataclass
class Block:
    line: int
    tag: str
    text: str
    output: str | None = None  # the "output" block that follows it


@dataclass
class Page:
    path: Path
    blocks: list[Block] = field(default_factory=list)
    spans: list[tuple[int, str]] = field(default_factory=list)
    links: list[tuple[int, str]] = field(default_factory=list)
    anchors: set[str] = field(default_factory=set)

    def add_block(self, block: Block) -> None:
        last = self.blocks[-1] if self.blocks else None
        if block.tag == "output" and last and last.tag in RUNNABLE and last.output is None:
            last.output = block.text
        else:
            self.blocks.append(block)

    def add_heading(self, title: str) -> None:
        """Names the anchor as GitHub does."""
        anchor = stem = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
        repeats = 0
        while anchor in self.anchors:
            repeats += 1
            anchor = f"{stem}-{repeats}"
        self.anchors.add(anchor)


RUNNABLE = ("c", "cpp", "c++", "sh run")


def read(path: Path) -> Page:
    try:
        parser = import_module("markdown_it").MarkdownIt("commonmark").enable("table")
    except ImportError:
        raise SystemExit("python3-markdown-it is not installed; run 'make deps-docs'")
    page, line, in_heading = Page(path), 1, False
    for token in parser.parse(path.read_text(encoding="utf-8")):
        line = token.map[0] + 1 if token.map else line
        if token.type in ("fence", "code_block"):
            page.add_block(Block(line, token.info.strip(), token.content))
        children = token.children or []
        for child in children:
            if child.type == "code_inline":
                page.spans.append((line, child.content))
            elif child.type in ("link_open", "image"):
                page.links.append((line, child.attrGet("href") or child.attrGet("src") or ""))
        if in_heading:
            page.add_heading("".join(child.content for child in children))
        in_heading = token.type == "heading_open"
    return page


def link_fault(page: Page, link: str) -> str | None:
    """Says what is wrong with a link. Those to other sites are not followed."""
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return None
    target = page.path.parent / unquote(url.path) if url.path else page.path
    if url.path.startswith("/") or not target.exists():
        return f"link to {link}: no such file in the project"
    if url.fragment and target.suffix == ".md":
        if unquote(url.fragment) not in read(target).anchors:
            return f"link to {link}: no such heading"
    return None
