# For each line "FILE SAMPLES VARIABLES TERMS TESTED" on standard input: reads the matrix and then the design,
# whose last TESTED columns are tested, and writes limma's p-values back to FILE.
suppressMessages(library(limma))
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  words <- strsplit(line, "\t")[[1]]
  size <- as.integer(words[-1])
  numbers <- readBin(words[1], "double", size[1] * (size[2] + size[3]))
  rows <- matrix(numbers, ncol = size[1])
  design <- t(rows[size[2] + seq_len(size[3]), , drop = FALSE])
  fit <- suppressWarnings(eBayes(lmFit(rows[seq_len(size[2]), , drop = FALSE], design)))
  tested <- size[3] - size[4] + seq_len(size[4])
  writeBin(as.vector(if (size[4] == 1) fit$p.value[, tested] else fit[, tested]$F.p.value), words[1])
  cat("done\n")
  flush(stdout())
}
