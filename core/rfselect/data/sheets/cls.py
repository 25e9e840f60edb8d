"""CLS files: a class or a number for each sample, by position."""

import re
from collections.abc import Sequence
from itertools import islice

from rfselect.data.cells.categories import metadata_column
from rfselect.data.context import Context
from rfselect.data.dataset import Column, Dataset
from rfselect.data.description import Names, SampleSheet
from rfselect.data.rows.lines import TextFile
from rfselect.data.sheets.joining import Sheet
from rfselect.errors import InputError, listing


def is_cls(text: TextFile) -> bool:
    start = "".join(line.strip()[:100] + "\n" for _, line in islice(text.lines(), 5) if line.strip())
    return bool(re.match(r"\d{1,9}[ \t]+\d{1,9}[ \t]+1\n#|#numeric\n", start))


class ClsSheet(Sheet):
    def __init__(self, text: TextFile, context: Context) -> None:
        self.context = context
        lines = [line.strip() for _, line in islice(text.lines(), context.limits.max_samples) if line.strip()]
        if lines[0] == "#numeric":
            profiles = zip(lines[1::2], lines[2::2], strict=False)
            self._columns = {name.lstrip("# "): values.split() for name, values in profiles}
        else:
            self._columns = {"class": self._classes(lines)}
        counts = {len(cells) for cells in self._columns.values()}
        if len(counts) != 1:
            raise InputError("Each profile of a numeric CLS file needs a value per sample.", "size_mismatch")
        self._count = counts.pop()

    def _classes(self, lines: list[str]) -> list[str]:
        samples, classes = map(int, lines[0].split()[:2])
        names, labels = lines[1][1:].split(), " ".join(lines[2:]).split()
        found = list(dict.fromkeys(labels))
        if len(labels) != samples or len(names) != classes or len(found) > classes:
            raise InputError(
                f"The CLS file promises {samples:,} samples in {classes:,} classes, but it names "
                f"{len(names):,} classes and has {len(labels):,} labels of {len(found):,} kinds.",
                "size_mismatch",
            )
        if set(found) <= set(names):
            return labels
        numbers = [str(number) for number in range(classes)]
        codes = numbers if set(found) <= set(numbers) else found
        if codes != found or codes != numbers:
            meaning = [f"{code} = {name}" for code, name in zip(codes, names, strict=False)]
            self.context.notes.warn("cls_labels", f"The CLS file's labels are read as {listing(meaning)}.")
        name_of = dict(zip(codes, names, strict=False))
        return [name_of[label] for label in labels]

    def agreement(self, ids: Sequence[str]) -> float:
        return float(len(ids) == self._count)

    def annotate(self, dataset: Dataset) -> tuple[dict[str, Column], SampleSheet]:
        if dataset.n_samples != self._count:
            raise InputError(
                f"The CLS file has {self._count:,} samples and the data have {dataset.n_samples:,}. "
                "It matches by position, so the two must agree: correct it, or give a sample sheet with ids.",
                "size_mismatch",
            )
        columns = {name: metadata_column(name, cells, self.context) for name, cells in self._columns.items()}
        nobody = Names.of([])
        return columns, SampleSheet(
            id_column=None, columns=[], matched=self._count, only_in_data=nobody, only_in_sheet=nobody
        )
