"""A small file of each format, written for these tests."""

import json

import anndata
import numpy as np
import pandas as pd
from scipy import sparse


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


def h5ad(path, matrix=None):
    if matrix is None:
        matrix = sparse.csr_matrix(np.array([[0, 1], [2, 0], [0, 0]], np.float32))
    # As objects, since anndata cannot write pandas' own strings.
    kinds = pd.Categorical.from_codes([1, -1, 0], pd.Index(["B", "T"], object))
    obs = pd.DataFrame({"type": kinds, "depth": [1.5, 2, 3]}, pd.Index(["01", "b", "c"], object))
    var = pd.DataFrame(index=pd.Index([f"G{n}" for n in range(matrix.shape[1])], object))
    anndata.AnnData(matrix, obs, var).write_h5ad(path)
    return path.read_bytes()
