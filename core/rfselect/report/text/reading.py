"""How the data were read, for the methods paragraph and the record of the run."""

from pydantic import JsonValue

from rfselect.data.record import ReadingRecord, as_flags
from rfselect.wording import counted, joined, quoted

_FILES = {
    "table": "a delimited text file",
    "xlsx": "an Excel workbook",
    "long": "a table with one measurement per row",
    "featurecounts": "featureCounts output",
    "htseq": "HTSeq output",
    "star": "STAR gene counts",
    "maxquant": "MaxQuant output",
    "geo_series_matrix": "a GEO series matrix",
    "plink_raw": "a PLINK .raw file",
    "plink_bed": "PLINK binary files",
    "vcf": "a VCF file",
    "biom": "a BIOM file",
    "mothur": "a mothur shared file",
    "10x": "a 10x Genomics matrix",
    "r_data": "an R data file",
    "fragpipe": "FragPipe output",
    "diann": "DIA-NN output",
    "olink_wide": "an Olink export",
    "olink_long": "an Olink export",
    "somascan": "a SomaScan ADAT file",
    "metabolon": "Metabolon's data tables",
}
_NORMALISATIONS = {
    "cpm": "Each sample was scaled to counts per million.",
    "none": "The values were not normalised on reading.",
}


def sentences(reading: ReadingRecord | None) -> list[str]:
    if reading is None:
        return []
    options = reading.options or {}
    source = _FILES.get(reading.format, f"a file in {reading.format} format")
    sheet = " and a sample sheet" if reading.samples_sha256 else ""
    settings = "; ".join(
        f"{name}: {_worded(value)}" for name, value in options.items() if name != "normalize"
    )
    found = [f"The data were read from {source}{sheet}{f' ({settings})' if settings else ''}."]
    if reading.normalize != "none" or "normalize" in options:
        found.append(_NORMALISATIONS[reading.normalize])
    if codes := [notice.code for notice in reading.warnings if notice.code != "normalized"]:
        found.append(f"Reading gave {counted(len(codes), 'warning')} ({', '.join(dict.fromkeys(codes))}).")
    return found


def record(reading: ReadingRecord | None) -> dict[str, str]:
    if reading is None:
        return {}
    options = "not recorded" if reading.options is None else as_flags(reading.options) or "none"
    entries = {
        "File (SHA-256)": reading.file_sha256,
        "Sample sheet (SHA-256)": reading.samples_sha256,
        "Format": reading.format,
        "Reading options": options,
    }
    return {name: text for name, text in entries.items() if text}


def _worded(value: JsonValue) -> str:
    return joined([quoted(str(each)) for each in (value if isinstance(value, list) else [value])])
