# Rscript adjusted.R: for each line "FILE PEER SAMPLES VARIABLES COVARIATES" on standard input, reads the matrix,
# the covariates and the outcome, and writes the peer's p-values back to FILE.
suppressMessages({
  library(limma)
  library(survival)
})

with_sva <- function(genes, covariates, outcome) {
  null <- cbind(1, covariates)
  capture.output(found <- sva::sva(genes, cbind(null, outcome[, 1]), null))
  design <- cbind(outcome[, 1], null, if (found$n.sv > 0) found$sv)
  eBayes(lmFit(genes, design))$p.value[, 1]
}

cox <- function(genes, covariates, outcome) {
  times <- Surv(outcome[, 1], outcome[, 2])
  apply(genes, 1, function(gene) {
    fit <- suppressWarnings(
      coxph.fit(cbind(gene, covariates), times, NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL, resid = FALSE)
    )
    2 * pnorm(-abs(fit$coefficients[1]) / sqrt(fit$var[1, 1]))
  })
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  words <- strsplit(line, "\t")[[1]]
  size <- as.integer(words[3:5])
  rows <- matrix(readBin(words[1], "double", file.size(words[1]) / 8), ncol = size[1])
  rest <- t(rows[-seq_len(size[2]), , drop = FALSE])
  is_covariate <- seq_len(ncol(rest)) <= size[3]
  peer <- switch(words[2], sva = with_sva, cox = cox)
  p <- peer(rows[seq_len(size[2]), ], rest[, is_covariate, drop = FALSE], rest[, !is_covariate, drop = FALSE])
  writeBin(as.vector(p), words[1])
  cat("done\n")
  flush(stdout())
}
