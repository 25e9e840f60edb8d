"""Small data with awkward names, and ways to look inside a report."""

from html.parser import HTMLParser

import numpy as np
import pandas as pd

NAMES = [
    "<img src=x onerror=alert(1)>",
    "\"a\" & 'b' </svg>",
    r"$\frac{x$ and $y_1$",
    "基因甲 ген γ",
    "_[b]two  gaps[/b] :smile:",
]
CLASSES = ["<b>$a$</b>", "_对照"]
OUTCOME = "<i>$état$</i>"


def frame(samples=60, variables=60, seed=0):
    """The variables in `NAMES` follow the outcome."""
    classes = np.arange(samples) % 2
    values = np.random.default_rng(seed).normal(size=(samples, variables))
    for own in (classes == 0, classes == 1):
        values[own] -= values[own].mean(axis=0)  # So that no other variable is selected by chance.
    values[:, : len(NAMES)] += 3 * classes[:, None]
    names = [*NAMES, *(f"noise{number}" for number in range(variables - len(NAMES)))]
    table = pd.DataFrame(values.round(3), [f"s{number}" for number in range(samples)], names)
    return table.rename_axis("sample_id").assign(**{OUTCOME: np.array(CLASSES)[classes]})


class Parsed(HTMLParser):
    """`tags` are pairs of a name and its attributes. `texts[tag]` are the texts that open such tags."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.texts, self._open = [], {}, None
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self._open = tag

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, data):
        self.texts.setdefault(self._open, []).append(data)

    def ids(self, tag):
        return [attributes["id"] for name, attributes in self.tags if name == tag and "id" in attributes]
