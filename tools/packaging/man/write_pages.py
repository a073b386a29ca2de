# SPDX-License-Identifier: MIT
"""Turns the headers' comments into inlay(7), a page for each header and a link for each name."""

import argparse
import re
from pathlib import Path

from declarations import is_public
from header import Comment, Header, parse_header
from roff import escape, paragraphs, prose
from synopsis import synopsis


def stem(header: Header) -> str:
    return Path(header.path).stem


def page_name(header: Header) -> str:
    return f"inlay_{stem(header)}"


def summary(header: Header) -> str:
    """The introduction's first sentence, as far as a colon."""
    return re.sub("[.:](?: .*)?$", "", re.sub(r"\s+", " ", header.intro))


def opening(page: str, section: int, about: str, version: str) -> str:
    return ("'\\\" t\n"
            ".\\\" Made from the comments in inlay's headers.\n"
            f'.TH {page.upper()} {section} "" "inlay {version}" "inlay Manual"\n'
            ".nr HY 0\n.nh\n.ds AD l\n.ad l\n"
            f".SH NAME\n{page} \\- {escape(about[:1].lower() + about[1:])}\n")


def entry(header: Header, comment: Comment) -> str:
    if comment.title:
        return f".SS {escape(comment.title)}\n" + paragraphs(comment.text)

    found = [it for it in header.declared if it.name == comment.name]
    if not found:
        return ""
    it = next((it for it in found if not it.opaque), found[0])
    parts = "".join(f".TP\n\\fI{name}\\fP\n{prose(text)}"
                    for name, text in comment.parts if is_public(name))
    return (f".SS {it.name}\n.EX\n{escape(synopsis(it))}\n.EE\n.PP\n"
            + prose(comment.brief) + parts + paragraphs(comment.text))


def header_page(header: Header, headers: list[Header], version: str) -> str:
    if stem(header).startswith("world"):
        package, flags = r"inlay\-world", r"\-linlay\-world \-linlay"
    else:
        package, flags = "inlay", r"\-linlay"
    text = " ".join([header.intro, *(comment.text for comment in header.comments)])
    related = [other for other in headers
               if other is not header and re.search(rf"\b{stem(other)}\.h\b", text)]

    return "".join([
        opening(page_name(header), 3, summary(header), version),
        f".SH SYNOPSIS\n.B #include <inlay/{stem(header)}.h>\n.PP\n",
        f"Link with \\fB{flags}\\fP, or use\n",
        f"\\fBpkg\\-config \\-\\-cflags \\-\\-libs {package}\\fP.\n",
        ".SH DESCRIPTION\n",
        paragraphs(header.intro).removeprefix(".PP\n"),
        ".SH INTERFACE\n",
        *(entry(header, comment) for comment in header.comments),
        ".SH SEE ALSO\n",
        *(f".BR {page_name(other)} (3),\n" for other in related),
        ".BR inlay (7)\n",
    ])


def overview(headers: list[Header], version: str) -> str:
    listing = ""
    for header in headers:
        about = summary(header)
        listing += f".TP\n.BR {page_name(header)} (3)\n" + prose(f"{about[:1].upper()}{about[1:]}.")
    template = Path(__file__).with_name("inlay.7.in").read_text("ascii", "surrogateescape")
    return (opening("inlay", 7, "intrusive containers and a slab cache for C", version)
            + template.replace("@HEADERS@\n", listing))


def linked_names(header: Header) -> list[str]:
    """What leads to a header's page: its names, their enumerators, and its -D switches."""
    names = re.findall(r"(?m)^-D(\w+)", header.intro)
    for it in header.declared:
        names += [it.name, *(it.parts if it.kind == "enum" else ())]
    return [name for name in names if name.startswith(("il_", "IL_")) and is_public(name)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where man3/ and man7/ go")
    parser.add_argument("version")
    parser.add_argument("headers", nargs="+")
    args = parser.parse_args()

    headers = [parse_header(path) for path in args.headers]
    pages = {"man7/inlay.7": overview(headers, args.version)}
    for header in headers:
        page = f"man3/{page_name(header)}.3"
        pages[page] = header_page(header, headers, args.version)
        pages.update({f"man3/{name}.3": f".so {page}\n" for name in linked_names(header)})

    for page, text in pages.items():
        path = args.folder / page
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "ascii", "surrogateescape")


if __name__ == "__main__":
    main()
