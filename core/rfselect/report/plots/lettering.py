"""Text in plots: how wide it is, and which fonts have its letters."""

from collections.abc import Sequence
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

from rfselect.wording import shortened

FONT, FONT_SIZE = "DejaVu Sans", 8.5


def widest(labels: Sequence[str]) -> float:
    """In inches."""
    font = font_manager.FontProperties(family=[FONT], size=FONT_SIZE)
    widths = (text_to_path.get_text_width_height_descent(label, font, False)[0] for label in labels)
    return max(widths, default=0) / 72


def fitted(name: str, inches: float) -> str:
    label = shortened(name, 120)
    while len(label) > 3 and (width := widest([label])) > inches:
        label = shortened(name, max(3, int(len(label) * inches / width)))
    return label


def find_fonts(figure: Figure) -> None:
    """Matplotlib falls back only on the fonts that a text names, so name those that have its letters."""
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            families = filter(None, map(_family_with, text.get_text()))
            text.set_fontfamily(list(dict.fromkeys([FONT, *families])))


@cache
def _family_with(letter: str) -> str | None:
    fonts = [font for font in font_manager.fontManager.ttflist if "Last Resort" not in font.name]
    fonts.sort(key=lambda font: (font.name != FONT, "Sans" not in font.name, font.name, font.fname))
    upright = (font for font in fonts if font.style == "normal" and font.weight == 400)
    having = (font for font in upright if font_manager.get_font(font.fname).get_char_index(ord(letter)))
    return next((font.name for font in having), None)
