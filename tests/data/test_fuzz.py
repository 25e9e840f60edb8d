"""Damaged files give a dataset or an InputError, never anything else.

RFSELECT_FUZZ_SECONDS sets the processor time for each kind of file, and RFSELECT_FUZZ_SEED the seed.
"""

import gzip
import os
import random
import re
import time
from contextlib import suppress

import pandas as pd
import pytest
import rdata

from rfselect.errors import InputError
from tests.data import examples
from tests.data.writing import delimited, frame, ods, transposed, unzipped, workbook, xls, xlsb, zipped

SECONDS = float(os.environ.get("RFSELECT_FUZZ_SECONDS", "0.2"))
SEED = os.environ.get("RFSELECT_FUZZ_SEED", "1")
TABLE = [
    ["id", "class", "x", "µ"],
    ["a", "u", 1.5, 2],
    ["b", "v", None, 3],
    ["c", "u", 2.5, 4],
    ["d", "v", 1.0, 0],
]
SPLINTERS = [
    *(bytes([byte]) for byte in b',;\t \n\r"#!-.09e\0\xff{['),
    *[
        b"NA",
        b"inf",
        b"<1",
        b"1,234",
        b"9" * 30,
        b"\xef\xbb\xbf",
        b"Total",
        b"\n\n",
        b",,,",
        b"id",
        b"\xc2\xb2",
    ],
]
OPTIONS = [
    *[{}] * 8,
    {"orientation": "samples_in_columns"},
    {"normalize": "cpm"},
    {"id_column": "x"},
    {"header_line": 2},
    {"delimiter": "space"},
    {"decimal": "comma", "missing": ["2", "u*"]},
    {"text_columns": ["x", "G1"], "annotations": ["class"]},
]
IN_ZIPS = {
    "xlsx": workbook(a=TABLE),
    "two worksheets": workbook(genes=transposed(TABLE), samples=[row[:2] for row in TABLE]),
    "metabolon": workbook(OrigScale=examples.METABOLON),
    "bed": zipped(examples.bed([[0, 1], [2, None], [1, 1]])),
}
TEXTS = (
    "GEO GCT_2 GCT_3 FEATURECOUNTS HTSEQ STAR PLINK MAXQUANT LONG JSON FRAGPIPE DIANN OLINK_WIDE OLINK_LONG "
    "ADAT METABOLON_TEXT MOTHUR VCF"
)
FILES = {
    "csv": delimited(TABLE),
    "columns": delimited(transposed(TABLE), ";", ",", quote_all=True),
    "utf-16": delimited(TABLE, "\t").encode("utf-16"),
    "gzip": gzip.compress(delimited(TABLE).encode(), mtime=0),
    "parquet": frame(TABLE).astype({"class": "category"}).to_parquet(),
    "biom": examples.biom_json(examples.COUNTS),
    **IN_ZIPS,
    **{name.lower(): getattr(examples, name) for name in TEXTS.split()},
}
IN_A_CHILD = {
    "h5ad": examples.h5ad,
    "biom": lambda path: examples.counts_in_hdf5(path, "biom"),
    "10x h5": lambda path: examples.counts_in_hdf5(path, "10x"),
    "10x": lambda _: zipped(examples.TENX),
    "xls": lambda _: xls(a=TABLE),
    "xlsb": lambda _: xlsb(TABLE),
    "ods": lambda _: ods(TABLE),
    "rds": lambda path: (
        rdata.write_rds(path, pd.DataFrame({"x": [1.5, 2], "y": [3, 4]}), compression=None)
        or path.read_bytes()
    ),
}
SHEETS = {
    "table": "id,group,age\na,u,1\nb,v,2\nc,u,3\n",
    "lanes": "id,lane,group\n#q2:types,numeric,categorical\na.bam,1,1\na.bam,2,1\nb.bam,1,2\n",
    "cls": "3 2 1\n# u v\n0 1 0\n",
    "geo": examples.GEO,
}


def damaged(content, chance):
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(chance.randint(1, 4)):
        start, other = chance.randint(0, len(content)), chance.randint(0, len(content))
        splinter = chance.choice(
            [b"", chance.choice(SPLINTERS), content[other : other + 12], chance.randbytes(1)]
        )
        length = chance.choice([0, 1, len(splinter), len(splinter), 5, 30, len(content)])
        content[start : start + length] = splinter
    return bytes(content)


def damaged_anywhere(content, chance):
    """A zip is mostly damaged inside, since its checksums catch the rest."""
    if content[:2] != b"PK" or chance.random() < 0.2:
        return damaged(content, chance)
    members = unzipped(content)
    victim = chance.choice([name for name in members if not re.search("theme|styles|docProps|Types", name)])
    return zipped(members | {victim: damaged(members[victim], chance)})


def fuzz(attempt, kind, clock=time.process_time):
    chance, end = random.Random(kind + SEED), clock() + SECONDS
    while clock() < end:
        with suppress(InputError):
            reading = attempt(chance)
            dataset = reading.dataset
            names = [*dataset.names, *dataset.annotations]
            assert len(set(names)) == len(names)
            assert dataset.values.shape == (len(dataset.sample_labels), len(dataset.names))
            assert dataset.sha256
            assert reading.description.model_dump_json()


@pytest.mark.parametrize("kind", FILES)
def test_damaged_data(read, kind):
    def attempt(chance):
        options = chance.choice(OPTIONS)
        if kind == "mothur":
            options = {**options, "layer": "0.03"}
        if kind == "long" and chance.random() < 0.7:
            options = {**options, "long": ["sample,test,result"], "repeats": chance.choice([None, "median"])}
        return read(
            damaged_anywhere(FILES[kind], chance), chance.choice([None, None, SHEETS["table"]]), **options
        )

    fuzz(attempt, kind)


@pytest.mark.parametrize("kind", SHEETS)
def test_damaged_sheets(read, kind):
    data = examples.GEO if kind == "geo" else examples.GCT_2
    fuzz(lambda chance: read(data, damaged(SHEETS[kind], chance)), kind)


@pytest.mark.parametrize("kind", IN_A_CHILD)
def test_damaged_files_that_a_child_process_loads(read, kind, tmp_path):
    content = IN_A_CHILD[kind](tmp_path / "file")
    limits = {"max_h5ad_seconds": 2}
    # Processor time does not count the child's.
    fuzz(lambda chance: read(damaged_anywhere(content, chance), limits=limits), kind, time.monotonic)


def test_an_h5ad_file_on_which_libhdf5_loops_is_refused(refusal, tmp_path):
    content = bytearray(examples.h5ad(tmp_path / "a.h5ad"))
    first_object = content.index(b"GCOL") + 16
    content[first_object : first_object + 16] = bytes(16)
    refusal("damaged_file", bytes(content), limits={"max_h5ad_seconds": 1})
