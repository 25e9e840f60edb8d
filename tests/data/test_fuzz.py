"""Damaged files give a dataset or an InputError, never anything else.

RFSELECT_FUZZ_SECONDS sets the processor time for each kind of file, and RFSELECT_FUZZ_SEED the seed.
"""

import gzip
import io
import os
import random
import time
import zipfile
from contextlib import suppress

import pytest

from rfselect.errors import InputError
from tests.data import examples
from tests.data.writing import delimited, frame, transposed, workbook

SECONDS = float(os.environ.get("RFSELECT_FUZZ_SECONDS", "0.3"))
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
FILES = {
    "csv": delimited(TABLE),
    "columns": delimited(transposed(TABLE), ";", ",", quote_all=True),
    "utf-16": delimited(TABLE, "\t").encode("utf-16"),
    "gzip": gzip.compress(delimited(TABLE).encode(), mtime=0),
    "xlsx": workbook(a=TABLE),
    "parquet": frame(TABLE).to_parquet(),
    **{
        name.lower(): getattr(examples, name)
        for name in [
            "GEO",
            "GCT_2",
            "GCT_3",
            "FEATURECOUNTS",
            "HTSEQ",
            "STAR",
            "PLINK",
            "MAXQUANT",
            "LONG",
            "JSON",
        ]
    },
}
SHEETS = {"table": "id,group,age\na,u,1\nb,v,2\nc,u,3\n", "cls": "3 2 1\n# u v\n0 1 0\n", "geo": examples.GEO}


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


def damaged_inside(archive, chance):
    source, content = zipfile.ZipFile(io.BytesIO(archive)), io.BytesIO()
    victim = chance.choice([name for name in source.namelist() if "sheet" in name or "workbook" in name])
    with zipfile.ZipFile(content, "w") as target:
        for name in source.namelist():
            target.writestr(name, damaged(source.read(name), chance) if name == victim else source.read(name))
    return content.getvalue()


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
        damage = damaged_inside if kind == "xlsx" and chance.random() < 0.8 else damaged
        options = chance.choice(OPTIONS)
        if kind == "long":
            options = {**options, "long": ["sample,test,result"], "repeats": chance.choice([None, "median"])}
        return read(damage(FILES[kind], chance), chance.choice([None, None, SHEETS["table"]]), **options)

    fuzz(attempt, kind)


@pytest.mark.parametrize("kind", SHEETS)
def test_damaged_sheets(read, kind):
    data = examples.GEO if kind == "geo" else examples.GCT_2
    fuzz(lambda chance: read(data, damaged(SHEETS[kind], chance)), kind)


def test_damaged_h5ad(read, tmp_path):
    content = examples.h5ad(tmp_path / "a.h5ad")
    # The work is done in a child process, which processor time does not count.
    limits = {"max_h5ad_seconds": 2}
    fuzz(lambda chance: read(damaged(content, chance), limits=limits), "h5ad", time.monotonic)


def test_an_h5ad_file_on_which_libhdf5_loops_is_refused(refusal, tmp_path):
    content = bytearray(examples.h5ad(tmp_path / "a.h5ad"))
    first_object = content.index(b"GCOL") + 16
    content[first_object : first_object + 16] = bytes(16)
    refusal("damaged_file", bytes(content), limits={"max_h5ad_seconds": 1})
