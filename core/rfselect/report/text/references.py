"""The sources that a methods paragraph can cite, each under the words that cite it."""

REFERENCES = {
    "Altmann et al. 2010": (
        "Altmann A, Toloşi L, Sander O, Lengauer T (2010). Permutation importance: a corrected feature "
        "importance measure. Bioinformatics 26(10):1340-1347. doi:10.1093/bioinformatics/btq134"
    ),
    "Benjamini and Hochberg 1995": (
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful "
        "approach to multiple testing. Journal of the Royal Statistical Society, Series B 57(1):289-300. "
        "doi:10.1111/j.2517-6161.1995.tb02031.x"
    ),
    "Benjamini and Yekutieli 2001": (
        "Benjamini Y, Yekutieli D (2001). The control of the false discovery rate in multiple testing "
        "under dependency. The Annals of Statistics 29(4):1165-1188. doi:10.1214/aos/1013699998"
    ),
    "Breiman 2001": (
        "Breiman L (2001). Random forests. Machine Learning 45(1):5-32. doi:10.1023/A:1010933404324"
    ),
    "Díaz-Uriarte and Alvarez de Andrés 2006": (
        "Díaz-Uriarte R, Alvarez de Andrés S (2006). Gene selection and classification of microarray data "
        "using random forest. BMC Bioinformatics 7:3. doi:10.1186/1471-2105-7-3"
    ),
    "Fouodo et al. 2023": (
        "Fouodo CJK, Kronziel LL, König IR, Szymczak S (2023). Effect of hyperparameters on variable "
        "selection in random forests. arXiv:2309.06943"
    ),
    "Hothorn et al. 2006": (
        "Hothorn T, Hornik K, Zeileis A (2006). Unbiased recursive partitioning: a conditional inference "
        "framework. Journal of Computational and Graphical Statistics 15(3):651-674. "
        "doi:10.1198/106186006X133933"
    ),
    "Ishwaran et al. 2008": (
        "Ishwaran H, Kogalur UB, Blackstone EH, et al. (2008). Random survival forests. The Annals of "
        "Applied Statistics 2(3):841-860. doi:10.1214/08-AOAS169"
    ),
    "Janitza et al. 2018": (
        "Janitza S, Celik E, Boulesteix AL (2018). A computationally fast variable importance test for "
        "random forests for high-dimensional data. Advances in Data Analysis and Classification "
        "12(4):885-915. doi:10.1007/s11634-016-0276-4"
    ),
    "Kursa and Rudnicki 2010": (
        "Kursa MB, Rudnicki WR (2010). Feature selection with the Boruta package. Journal of Statistical "
        "Software 36(11):1-13. doi:10.18637/jss.v036.i11"
    ),
    "Nembrini et al. 2018": (
        "Nembrini S, König IR, Wright MN (2018). The revival of the Gini importance? Bioinformatics "
        "34(21):3711-3718. doi:10.1093/bioinformatics/bty373"
    ),
    "Smyth 2004": (
        "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in "
        "microarray experiments. Statistical Applications in Genetics and Molecular Biology 3(1):Article 3. "
        "doi:10.2202/1544-6115.1027"
    ),
    "Strobl and Zeileis 2008": (
        "Strobl C, Zeileis A (2008). Danger: high power! Exploring the statistical properties of a test for "
        "random forest variable importance. Proceedings of the 18th International Conference on "
        "Computational Statistics, Porto."
    ),
    "Strobl et al. 2007": (
        "Strobl C, Boulesteix AL, Zeileis A, Hothorn T (2007). Bias in random forest variable importance "
        "measures: illustrations, sources and a solution. BMC Bioinformatics 8:25. "
        "doi:10.1186/1471-2105-8-25"
    ),
    "Strobl et al. 2008": (
        "Strobl C, Boulesteix AL, Kneib T, Augustin T, Zeileis A (2008). Conditional variable importance "
        "for random forests. BMC Bioinformatics 9:307. doi:10.1186/1471-2105-9-307"
    ),
}


def cited_in(paragraph: str) -> list[str]:
    return [reference for citation, reference in REFERENCES.items() if citation in paragraph]
