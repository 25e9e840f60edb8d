# As limma.R, but for counts and the design's last column: filterByExpr, TMM, voom. A dropped gene gets NA.
suppressMessages(library(edgeR))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  words <- strsplit(line, "\t")[[1]]
  size <- as.integer(words[-1])
  rows <- matrix(readBin(words[1], "double", size[1] * (size[2] + size[3])), ncol = size[1])
  design <- t(rows[size[2] + seq_len(size[3]), , drop = FALSE])
  counts <- DGEList(rows[seq_len(size[2]), , drop = FALSE])
  kept <- filterByExpr(counts, design)
  fit <- eBayes(lmFit(voom(calcNormFactors(counts[kept, , keep.lib.sizes = FALSE]), design), design))
  p <- rep(NA_real_, size[2])
  p[kept] <- fit$p.value[, size[3]]
  writeBin(p, words[1])
  cat("done\n")
  flush(stdout())
}
