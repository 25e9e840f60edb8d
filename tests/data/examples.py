"""A small file of each format, written for these tests."""

import json

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from tests.data.writing import delimited, transposed


def tabbed(text):
    return text.replace(",", "\t")


GEO = tabbed("""!Series_title,"A study of 5" tumours"

!Sample_title,"one","two","three"
!Sample_geo_accession,"GSM1","GSM2","GSM3"
!Sample_organism_ch1,"Homo sapiens","Homo sapiens","Homo sapiens"
!Sample_characteristics_ch1,"age: 50","state: ill","age: 70"
!Sample_characteristics_ch1,"state: well","time: 10:30","state: ill"
!series_matrix_table_begin
"ID_REF","GSM1","GSM2","GSM3"
"1007_s_at",1.5,null,3
"0117",4,5,
!series_matrix_table_end
""")
GCT_2 = tabbed("#1.2\n2,3\nName,Description,a,b,c\nG1,na,1,2,3\nG2,some gene,4,,6\n")
GCT_3 = tabbed(
    "#1.3\n2,3,2,2\nid,symbol,entrez,a,b,c\ntype,na,na,u,v,u\ndose,na,na,1,2,3\nG1,X,11,1,2,3\nG2,Y,12,4,5,6\n"
)
FEATURECOUNTS = tabbed("""# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "genes.gtf"
Geneid,Chr,Start,End,Strand,Length,/run/a.bam,/run/b_Aligned.sortedByCoord.out.bam
G1,1;1,10;50,20;90,+;+,52,10,60
G2,X,100,200,-,101,30,20
""")
HTSEQ = tabbed("G1,10,60\nG2,30,20\n__no_feature,500,7\n__ambiguous,3,4\n")
STAR = tabbed("gene,a,b\nN_unmapped,500,7\nN_noFeature,3,4\nG1,10,60\nG2,30,20\n")
PLINK = """FID IID PAT MAT SEX PHENOTYPE rs1_A rs2_G
F1 01 0 0 1 1 0 NA
F2 02 0 0 2 2 1 2
F3 03 0 0 0 0 2 1
F4 04 0 0 1 -9 2 1
"""
MAXQUANT = tabbed("""\
Protein IDs,Majority protein IDs,iBAQ peptides,iBAQ a,iBAQ b,LFQ intensity a,LFQ intensity b,\
Only identified by site,Reverse,Potential contaminant
P1;P2,P1,3,1,2,100,0,,,
REV__P3,REV__P3,3,1,2,5,5,,+,
CON__P4,CON__P4,3,1,2,5,5,,,+
P5,P5,3,1,2,5,5,+,,
P6,P6,3,3,4,1.5E+07,200,,,
""")
LONG = """sample,group,test,result,run
007,a,Na,140,1
007,a,K,4,2
7,b,Na,150,3
"""
JSON = json.dumps(
    {
        "variables": ["x", "site"],
        "sample_ids": ["007", 8],
        "values": [[0.1, "a"], [None, "b"]],
        "annotations": {"ill": [True, False]},
        "reference": "order 5",
    }
)


FRAGPIPE = tabbed("""\
Protein,Protein ID,Protein Length,Combined Spectral Count,a Spectral Count,b Spectral Count,a Intensity,\
b Intensity,a MaxLFQ Intensity,b MaxLFQ Intensity
sp|P1|A_HUMAN,P1,300,3,3,0,10.5,0.0,9.5,0.0
contam_sp|P2|K_HUMAN,P2,200,2,1,1,5.0,5.0,5.0,5.0
sp|P3|C_HUMAN,P3,100,9,4,5,20.5,30.5,19.5,29.5
""")
DIANN = tabbed("""\
Protein.Group,Protein.Names,Genes,First.Protein.Description,N.Sequences,C:\\ms\\a.raw,C:\\ms\\b.raw
P1,A_HUMAN,A,,4,10.5,
Cont_P2,K_HUMAN,K,,2,5,5
P3;P4,C_HUMAN,C,,7,20.5,30.5
""")
OLINK_WIDE = """Study 1,NPX Signature,,,,,,
NPX data,,,,,,,
Panel,Heart,Heart,Immune,Heart,Immune,Heart,Immune
Assay,IL6,NT,IL6,Plate ID,Plate ID,QC Warning,QC Warning
Uniprot ID,P1,P2,P1,,,,
OlinkID,OID1,OID2,OID3,,,,
,,,,,,,
a,1.5,2.5,3.5,p1,p3,Pass,Pass
CONTROL_SAMPLE_AS 1,9,9,9,p1,p3,Pass,Pass
b,4.5,No Data,6.5,p2,p3,Pass,Warning
CONTROL_SAMPLE_AS 1,9,9,9,p2,p3,Pass,Pass
,,,,,,,
LOD,0.5,0.5,0.5,,,,
Missing Data freq.,0%,50%,0%,,,,
"""
OLINK_LONG = """SampleID;SampleType;OlinkID;Assay;AssayType;Panel;PlateID;QC_Warning;LOD;NPX
a;SAMPLE;OID1;IL6;assay;Heart;p1;Pass;0.5;1.5
a;SAMPLE;OID2;NT;assay;Heart;p1;Pass;0.6;2.5
a;SAMPLE;OID3;IL6;assay;Immune;p3;Pass;0.7;3.5
a;SAMPLE;OID9;Extension control;ext_ctrl;Heart;p1;Pass;;0
pool;PLATE_CONTROL;OID1;IL6;assay;Heart;p1;Pass;0.5;9
pool;PLATE_CONTROL;OID1;IL6;assay;Heart;p2;Pass;0.5;9
b;SAMPLE;OID1;IL6;assay;Heart;p2;Pass;0.5;4.5
b;SAMPLE;OID3;IL6;assay;Immune;p3;Warning;0.7;6.5
"""
ADAT = tabbed("""^HEADER
!Title,A "test
^COL_DATA
!Name,SeqId,Target,Type
^ROW_DATA
!Name,PlateId,SampleId,SampleType,Notes,RowCheck
^TABLE_BEGIN
,,,,,SeqId,1-1,2-1,3-1,4-1
,,,,,Target,IL6,IL6,CRP,HCE
,,,,,Type,Protein,Protein,Protein,Hybridization Control Elution
PlateId,SampleId,SampleType,Notes,RowCheck
p1,01,Sample,,PASS,,1.5,2.5,3.5,9
p1,170,Calibrator,,PASS,,9,9,9,9
p2,170,Calibrator,,PASS,,9,9,9,9
p2,02,Sample,,FLAG,,4.5,5.5,6.5,9
""")
METABOLON = [
    [None, None, "SAMPLE NAME", "M-1", "M-2", "M-3"],
    [None, None, "CLIENT IDENTIFIER", "a", "b", "c"],
    [None, None, "RUN DAY", 1, 1, 2],
    ["COMP ID", "BIOCHEMICAL", "Group    HMDB", "ill", "well", "ill"],
    [57, "glutamate", "HMDB1", "12,345", None, 678],
    [58, "X - 11261", None, "1,000", "2,500", 3],
]
METABOLON_TEXT = delimited(METABOLON)
MOTHUR = tabbed("""label,Group,numOtus,Otu1,Otu2,Otu3
unique,01,3,5,0,1,
unique,02,3,0,7,1,
0.03,01,2,6,0,
0.03,02,2,1,7,
""")
VCF = tabbed("""##fileformat=VCFv4.3
##INFO=<ID=AF>
#CHROM,POS,ID,REF,ALT,QUAL,FILTER,INFO,FORMAT,a,b,c
1,10,rs1,A,G,.,PASS,.,GT,0/0,0|1,1/1
1,20,.,C,T,.,.,.,GT:DS,./.,1/1:1.9,./1:0.5
1,30,rs3,A,G;T,.,PASS,.,GT,1/2,2/2,0/0
1,40,rs4,A,G,.,LowQual,.,GT,0/0,0/0,0/1
X,50,rs5,A,G,.,PASS,.,GT,1,0/1,.
""").replace("G;T", "G,T")


def bed(calls):
    """The three files for counts of the first allele, with a row for each sample."""
    bits = {2: 0, None: 1, 1: 2, 0: 3}
    packed = [
        sum(bits[call] << 2 * place for place, call in enumerate(variant[start : start + 4]))
        for variant in transposed(calls)
        for start in range(0, len(calls), 4)
    ]
    return {
        "study.bed": b"\x6c\x1b\x01" + bytes(packed),
        "study.bim": "".join(f"1\trs{n}\t0\t{n + 1}\tA\tG\n" for n in range(len(calls[0]))),
        "study.fam": "".join(f"F{n} s{n} 0 0 {n % 3} {(1, 2, -9)[n % 3]}\n" for n in range(len(calls))),
    }


def vcf(calls):
    spelled = {0: "0/0", 1: "1|0", 2: "1/1", None: "./."}
    lines = [
        [
            "#CHROM",
            "POS",
            "ID",
            "REF",
            "ALT",
            "QUAL",
            "FILTER",
            "INFO",
            "FORMAT",
            *(f"s{n}" for n in range(len(calls))),
        ],
        *(
            [
                1,
                n + 1,
                f"rs{n}",
                "G",
                "A",
                ".",
                ".",
                ".",
                "GT" + ":DP" * (n % 2),
                *(spelled[c] + ":9" * (n % 2) for c in own),
            ]
            for n, own in enumerate(transposed(calls))
        ),
    ]
    return "##fileformat=VCFv4.2\n" + delimited(lines, "\t")


def biom_json(counts, layout="sparse"):
    by_taxon = transposed(counts)
    entries = [[taxon, sample, n] for taxon, own in enumerate(by_taxon) for sample, n in enumerate(own) if n]
    return json.dumps(
        {
            "rows": [{"id": f"t{n}", "metadata": {"taxonomy": ["k__A"]}} for n in range(len(by_taxon))],
            "columns": [{"id": f"s{n}", "metadata": {"site": "uv"[n % 2]}} for n in range(len(counts))],
            "data": entries if layout == "sparse" else by_taxon,
            "matrix_type": layout,
        }
    )


COUNTS = [[0, 5], [7, 0], [0, 0]]
TENX = {
    "run/matrix.mtx": "%%MatrixMarket matrix coordinate integer general\n%\n2 3 2\n2 1 5\n1 2 7\n",
    "run/features.tsv": "E0\tt0\tGene Expression\nE1\tt1\tGene Expression\n",
    "run/barcodes.tsv": "s0\ns1\ns2\n",
}


def counts_in_hdf5(path, kind):
    ids, names, matrix = [b"s0", b"s1", b"s2"], [b"t0", b"t1"], sparse.csr_array(COUNTS)
    group, arrays = {
        "biom": (
            "sample/matrix",
            {"sample/ids": ids, "observation/ids": names, "sample/metadata/site": [b"u", b"v", b"u"]},
        ),
        "10x": (
            "matrix",
            {"matrix/barcodes": ids, "matrix/features/name": names, "matrix/features/id": [b"E0", b"E1"]},
        ),
    }[kind]
    with h5py.File(path, "w") as store:
        store.update(
            arrays | {f"{group}/{part}": getattr(matrix, part) for part in ("data", "indices", "indptr")}
        )
    return path.read_bytes()


def h5ad(path, matrix=None):
    if matrix is None:
        matrix = sparse.csr_matrix(np.array([[0, 1], [2, 0], [0, 0]], np.float32))
    # As objects, since anndata cannot write pandas' own strings.
    kinds = pd.Categorical.from_codes([1, -1, 0], pd.Index(["B", "T"], object))
    clusters = pd.Categorical.from_codes([0, 1, 2], pd.Index(["2", "10", "1"], object), ordered=True)
    obs = pd.DataFrame(
        {"type": kinds, "depth": [1.5, 2, 3], "leiden": clusters}, pd.Index(["01", "b", "c"], object)
    )
    var = pd.DataFrame(index=pd.Index([f"G{n}" for n in range(matrix.shape[1])], object))
    content = anndata.AnnData(matrix, obs, var, layers={"doubled": 2 * matrix})
    content.raw = anndata.AnnData(
        np.array([[4.0], [5], [6]]), var=pd.DataFrame(index=pd.Index(["R"], object))
    )
    content.write_h5ad(path)
    return path.read_bytes()
