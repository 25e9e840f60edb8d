"""Formats that are known and not read, each with the step that makes a table of it."""

import re

from rfselect.errors import InputError

_AS_CSV = "Save the table as CSV or xlsx."
_RAW = "It holds raw data. Give the table of all samples that your pipeline makes of them."
_BY_START = {
    rb"%PDF": ("a PDF document", _AS_CSV),
    rb"(?s).{0,300}<(indexedmzML|mzML|mzXML)\b": ("mzML or mzXML", _RAW),
    rb"(?i)\s*<(!doctype|html|\?xml)": ("a web page or XML", _AS_CSV),
    rb"\$FL[23]": ("an SPSS file", "In SPSS, choose File > Save As, and the type CSV or Excel."),
    rb"<stata_dta>|[\x6e-\x73][\x01\x02]\x01\0": (
        "a Stata file",
        "In Stata, run: export delimited using table.csv",
    ),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB": (
        "a SAS file",
        "In SAS, run PROC EXPORT with DBMS=CSV.",
    ),
    rb"\^(DATABASE|SERIES|PLATFORM|SAMPLE|DATASET) ?=": (
        "a GEO SOFT file",
        "Download the Series Matrix File from the study's page at GEO.",
    ),
    rb"#METABOLOMICS WORKBENCH": (
        "an mwTab file",
        "Save the lines between its METABOLITE_DATA_START and _END lines as a file of their own. Their row "
        "called Factors holds the classes.",
    ),
    rb"(COM\t.*\n\s*)*MTD\t": (
        "an mzTab file",
        "Give the search engine's own table of proteins or compounds.",
    ),
    rb"\x6c\x1b\0": ("a .bed file in PLINK's early layout", "Run: plink --bfile NAME --make-bed --out NEW"),
    rb"\x6c\x1b[\x02-\x20]": ("PLINK 2's .pgen", "Run: plink2 --pfile NAME --make-bed"),
    rb"BCF\x02": ("a BCF file", "Run: bcftools view -Oz -o genotypes.vcf.gz FILE"),
    rb"(?s).{7}\0.{8}bgen": ("a BGEN file", "Run plink2 with --bgen and --make-bed."),
    rb"BAM\x01|CRAM[\x01-\x04]|@HD\tVN:": ("a file of aligned reads", "Count them, as with featureCounts."),
    rb"@.*\n[ACGTN]+\r?\n\+|>.*\n[A-Z]{20,}\r?\n": ("FASTQ or FASTA", _RAW),
    rb"\[CEL\]|\x40\0\0\0\x04\0\0\0|\x3b\x01\0\0\0|IDAT\x03\0": ("a microarray's CEL or IDAT file", _RAW),
    rb"\x01\xa1F\0i\0n\0n": ("a Thermo raw file", _RAW),
    rb"FCS[23]\.\d {4}": ("a cytometer's FCS file", _RAW),
    rb"<Header>\s+FileVersion": (
        "a NanoString RCC file",
        "Export the counts of all samples from nSolver as CSV.",
    ),
    rb"MATLAB \d\.\d MAT": ("a MATLAB file", "In MATLAB, run writetable or writematrix."),
    rb"ARROW1\0|FEA1\0": ("an Arrow or Feather file", "Write the table as Parquet."),
    rb"\x93NUMPY|\x80[\x02-\x05][\x95c(}\]]": (
        "a NumPy or pickle file",
        "Write the table as Parquet or CSV, or use rfselect from Python.",
    ),
    rb"SQLite format 3": ("an SQLite database", _AS_CSV),
    rb"(?s).{257}ustar(  )?\0|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": (
        "a tar, 7z, RAR or zstd archive",
        "Unpack it and give the table or, for a format of several files, a zip of them.",
    ),
}
_BY_COLUMNS = {
    ("Protein.Group", "Precursor.Id", "Q.Value"): (
        "DIA-NN's main report, with a row for each precursor in each run",
        "Give the report.pg_matrix.tsv that DIA-NN writes beside it.",
    ),
    ("R.FileName", "PG.Quantity"): (
        "a Spectronaut report with rows for each run",
        "Export a pivot report of PG.Quantity, or set long to R.FileName,PG.ProteinGroups,PG.Quantity and "
        "repeats to first.",
    ),
    ("Raw file", "Sequence", "Proteins"): ("one of MaxQuant's tables of spectra", "Give proteinGroups.txt."),
    ("Name", "EffectiveLength", "TPM", "NumReads"): (
        "Salmon's table for one sample",
        "Put all samples into one table with salmon quantmerge or tximport.",
    ),
    ("target_id", "eff_length", "est_counts", "tpm"): (
        "kallisto's table for one sample",
        "Put all samples into one table with tximport.",
    ),
    ("effective_length", "expected_count", "TPM", "FPKM"): (
        "RSEM's table for one sample",
        "Put all samples into one table with rsem-generate-data-matrix.",
    ),
}


def refuse_by_start(start: bytes) -> None:
    for magic, (kind, step) in _BY_START.items():
        if re.match(magic, start.removeprefix(b"\xef\xbb\xbf")):
            raise InputError(f"The file is {kind}. {step}", "unsupported_format")


def refuse_by_columns(header: list[str]) -> None:
    names = set(header[:500])
    for columns, (kind, step) in _BY_COLUMNS.items():
        if names.issuperset(columns):
            raise InputError(f"The file is {kind}. {step}", "unsupported_format")


def refuse_by_worksheets(names: list[str]) -> None:
    if {"Results", "Tags per biomarker"} <= set(names):
        raise InputError(
            "The file is Nightingale's workbook. Copy its Results to a new one, with only the row that "
            "begins 'Sample id' and the samples' rows, from that column on.",
            "unsupported_format",
        )
