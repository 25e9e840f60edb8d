"""Plots as SVG that can stand in a page under a strict Content-Security-Policy, and as PNG."""

import io
from xml.etree import ElementTree

from matplotlib.figure import Figure

_SVG, _XLINK = "http://www.w3.org/2000/svg", "http://www.w3.org/1999/xlink"
_FONTS = "Helvetica, Arial, sans-serif"


def to_png(chart: Figure) -> bytes:
    buffer = io.BytesIO()
    chart.savefig(buffer, format="png")
    return buffer.getvalue()


def to_svg(chart: Figure, prefix: str = "") -> str:
    """Styles become attributes, which such a policy allows. `prefix` keeps ids apart within one page."""
    buffer = io.BytesIO()
    chart.savefig(buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    root = ElementTree.fromstring(buffer.getvalue())
    root.remove(root[0])  # The style sheet, whose one rule is set on the root below.
    for element in root.iter():
        element.tag, element.tail = element.tag.removeprefix(f"{{{_SVG}}}"), None
        attributes = element.attrib
        rules = (rule.partition(":") for rule in attributes.pop("style", "").split(";"))
        attributes |= {name.strip(): value.strip() for name, _, value in rules if value}
        for inherited in ("font-family", "white-space"):
            attributes.pop(inherited, None)
        if (name := attributes.pop("id", None)) and element.tag in ("path", "clipPath"):
            attributes["id"] = prefix + name
        if target := attributes.pop(f"{{{_XLINK}}}href", None):
            attributes["xlink:href"] = target.replace("#", f"#{prefix}")
        if "clip-path" in attributes:
            attributes["clip-path"] = attributes["clip-path"].replace("#", f"#{prefix}")
        if "d" in attributes:
            attributes["d"] = " ".join(attributes["d"].split())
        if element.tag == "text":
            attributes["xml:space"] = "preserve"
        else:
            element.text = None
    for group in root.iter("g"):
        _share_marker_style(group)
    root.attrib |= {"xmlns": _SVG, "xmlns:xlink": _XLINK, "font-family": _FONTS, "stroke-linejoin": "round"}
    return ElementTree.tostring(root, encoding="unicode")


def _share_marker_style(group: ElementTree.Element) -> None:
    """Thousands of dots need not each repeat their colour."""
    if len(group) > 1 and all(child.tag == "use" for child in group):
        for name in ("fill", "fill-opacity"):
            if len({child.get(name) for child in group}) == 1 and name in group[0].attrib:
                for child in group:
                    group.set(name, child.attrib.pop(name))
