"""How a dataset was read. It stays with the dataset, and every result repeats it as `run.reading`."""

import shlex
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel, JsonValue

from rfselect.errors import Notice

COUNT_FORMATS = ("featurecounts", "htseq", "star", "10x", "mothur")
"""Those that can hold nothing but counts."""


class ReadingRecord(BaseModel, frozen=True, use_attribute_docstrings=True):
    """What is needed to read the same file in the same way again."""

    format: str
    """What kind of file it was."""
    options: dict[str, JsonValue] | None = None
    """The reading options that were given. Null for a dataset that was stored without them."""
    normalize: Literal["none", "cpm"]
    """The normalisation that was applied, by an option or as the default when the data were stored."""
    ordered: list[str] = []
    """The categories that the file declares to be ordered."""
    warnings: list[Notice]
    """Those of the reading."""
    file_sha256: str | None = None
    """Of the file as it was sent, before any unpacking."""
    samples_sha256: str | None = None
    """Of the sample sheet, where there was one."""

    @property
    def normalize_was_given(self) -> bool:
        """Where the options were not stored, counts per million were the default for count formats."""
        if self.options is None:
            return (self.normalize == "cpm") != (self.format in COUNT_FORMATS)
        return "normalize" in self.options

    @property
    def options_to_repeat(self) -> dict[str, JsonValue]:
        """Where the options were not stored, the one whose effect was."""
        return {"normalize": self.normalize} if self.options is None else self.options


def as_flags(options: Mapping[str, JsonValue]) -> str:
    """Reading options as they are typed in a shell."""
    words = []
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words)
