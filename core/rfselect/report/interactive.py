"""The result that Python users get, which can show itself."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rfselect.errors import listing
from rfselect.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class InteractiveResult(Result):
    """A `Result` with plots and a report. What draws them is imported on first use."""

    def __getattr__(self, name: str) -> Any:
        """The fields that a kind of job adds to its document, such as `scores`."""
        if name == "document" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.document, name)

    @property
    def plots(self) -> list[str]:
        """The names that `plot` takes for this result."""
        from rfselect.report.plots.figures import plots_of

        return list(plots_of(self))

    def plot(self, name: str | None = None) -> "Figure":
        """One of `plots`, by default the first, as a matplotlib figure. Save it with its `savefig`."""
        from rfselect.report.plots.figures import draw

        return draw(self, name)

    def report(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Write the report as one self-contained HTML file. With no path, return its text."""
        from rfselect.report.html import render

        text = render(self, in_python=True)
        if path is None:
            return text
        Path(path).write_bytes(text.encode())
        return None

    def __repr__(self) -> str:
        from rfselect.report.kinds import overview

        names = f" Selected: {listing(self.selected)}." if self.selected else ""
        codes = [notice.code for notice in self.all_warnings]
        warnings = f" Warnings: {listing(codes)}." if codes else ""
        return f"<Result: {overview(self).headline}{names}{warnings}>"

    def _repr_html_(self) -> str:
        from rfselect.report.html import notebook

        return notebook(self)
