"""The directive `public-header`, which lists a header's declarations from Doxygen's XML."""

import re
import textwrap
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

RECORDS = ("struct", "class")
DIRECTIVES = {"variable": "var", "typedef": "type", "define": "macro"}


@cache
def compounds(folder: Path) -> list[Element]:
    files = sorted(folder.glob("*.xml"))
    return [compound for file in files for compound in parse(file).iterfind("compounddef")]


def text(element: Element, child: str) -> str:
    return " ".join(
        "".join(part for one in element.iterfind(child) for part in one.itertext()).split()
    )


def place(element: Element) -> tuple[str, int]:
    location = element.findall("location")[0]
    return location.get("file", ""), int(location.get("line", 0))


def escaped(words: str | None) -> str:
    return re.sub(r"([\\*|_`])", r"\\\1", (words or "").replace("\n", " "))


def listing(code: str) -> str:
    """It ends in an escape, so that a blank after it does not indent the next words into it."""
    return f"\n\n::\n\n{textwrap.indent(code, '   ')}\n\n\\ "


def marked_up(element: Element) -> str:
    if element.tag == "verbatim":
        return listing(element.text or "")
    if element.tag == "computeroutput":
        return f"\\ ``{''.join(element.itertext())}``\\ "
    if element.tag == "ndash":
        return "--"
    inner = "".join(marked_up(child) + escaped(child.tail) for child in element)
    return escaped(element.text) + inner


def comment(element: Element) -> str:
    paragraphs = element.findall("briefdescription/para") + element.findall(
        "detaileddescription/para"
    )
    return "\n\n".join(marked_up(paragraph).strip() for paragraph in paragraphs)


def opening_comment(header: Path) -> str:
    """What the file says of itself before it declares anything. Indented lines are code."""
    start = re.match(r"#pragma once\n+((?://(?: .*)?\n)+)|/\*((?s:.*?))\*/", header.read_text())
    words = re.sub(r"(?m)^(//| \*)? ?", "", start[1] or start[2]) if start else ""
    blocks = (block for block in words.split("\n\n") if block.strip())
    return "\n\n".join(listing(one) if one.startswith("  ") else escaped(one) for one in blocks)


def template(element: Element) -> str:
    parameters = [
        f"{text(one, 'type')} {text(one, 'declname')}"
        + (f" = {text(one, 'defval')}" if text(one, "defval") else "")
        for one in element.iterfind("templateparamlist/param")
    ]
    return f"template <{', '.join(parameters)}> " if parameters else ""


def signature(element: Element, name: str) -> str:
    kind, of_type = element.get("kind"), text(element, "type")
    if kind in RECORDS:
        bases = ", ".join(
            f"{one.get('prot')} {one.text}" for one in element.iterfind("basecompoundref")
        )
        return template(element) + name + (f" : {bases}" if bases else "")
    if kind in ("enum", "define"):
        return name
    if text(element, "definition").startswith("using "):
        return f"{template(element)}{name} = {of_type}"
    if kind == "typedef":
        return name
    specifiers = "".join(
        f"{word} " for word in ("static", "explicit") if element.get(word) == "yes"
    )
    start = text(element, "initializer")
    shown = start if len(start) < 40 and start != "{}" else ""
    return f"{template(element)}{specifiers}{of_type} {name}{text(element, 'argsstring')} {shown}"


def directive(name: str, argument: str, *body: str) -> str:
    indented = textwrap.indent("\n\n".join(body), "   ")
    return f".. {name}:: {argument}\n   :no-contents-entry:\n\n{indented}\n"


def described(element: Element, name: str, domain: str) -> str:
    kind = element.get("kind", "")
    members = sorted(element.iterfind("sectiondef/memberdef[@prot='public']"), key=place)
    body = [
        described(one, text(one, "name"), domain) for one in members if one.get("kind") != "friend"
    ]
    body += [
        directive(
            f"{domain}:enumerator", f"{text(one, 'name')} {text(one, 'initializer')}", comment(one)
        )
        for one in element.iterfind("enumvalue")
    ]
    if name.startswith("@"):  # an enum without a name
        return "\n\n".join([comment(element), *body])
    kind = "enum-class" if element.get("strong") == "yes" else DIRECTIVES.get(kind, kind)
    return directive(f"{domain}:{kind}", signature(element, name), comment(element), *body)


def declarations(folder: Path) -> Iterator[tuple[Element, str]]:
    """Each with its whole name."""
    for compound in compounds(folder):
        name, kind = text(compound, "compoundname"), compound.get("kind")
        if kind in RECORDS and compound.get("prot") == "public":
            yield compound, name
        elif kind in ("namespace", "file"):
            for member in compound.iterfind("sectiondef/memberdef"):
                yield member, (f"{name}::" if kind == "namespace" else "") + text(member, "name")


class PublicHeader(SphinxDirective):
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        header, root = self.arguments[0], Path(self.env.srcdir)
        domain = "c" if Path(header).name.startswith("truestep_") else "cpp"
        own = [one for one in declarations(root / "build/doxygen") if place(one[0])[0] == header]
        if not own:
            raise self.error(f"Doxygen found nothing in {header}")
        parts = [f'``#include "truestep/{header}"``', opening_comment(root / header)]
        for element, name in sorted(own, key=lambda one: place(one[0])):
            parts.append(described(element, name, domain))
        return self.parse_text_to_nodes("\n\n".join(parts))


def setup(app: Sphinx) -> None:
    app.add_directive("public-header", PublicHeader)
