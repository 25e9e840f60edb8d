# Times one R contender in this process: Rscript driver.R FOLDER. The protocol is that of driver.py.

folder <- commandArgs(trailingOnly = TRUE)
request <- jsonlite::fromJSON(file.path(folder, "request.json"))
saved <- jsonlite::fromJSON(file.path(folder, "workload.json"))
job <- request$job
suppressPackageStartupMessages(library(request$program, character.only = TRUE))
invisible(loadNamespace(if (request$program == "Boruta") "ranger" else request$program))

X <- readBin(file.path(folder, "X"), "double", file.size(file.path(folder, "X")) / 8)
dim(X) <- c(length(saved$y), length(X) / length(saved$y))
colnames(X) <- paste0("x", seq_len(ncol(X)))
if (length(saved$categorical) > 0 || request$program == "party") {
  X <- as.data.frame(X)
  for (column in saved$categorical) X[[column + 1]] <- factor(X[[column + 1]])
}
y <- switch(saved$task,
  classification = factor(saved$y),
  regression = saved$y,
  survival = survival::Surv(saved$y, saved$event)
)

mtry_for <- function(columns) {
  if (!is.null(job$mtry_prop)) return(max(1, floor(job$mtry_prop * columns)))
  job[["mtry"]] %||% floor(sqrt(columns))
}

grow <- function(x, y, replace = TRUE, ...) {
  ranger::ranger(
    x = x, y = y, num.trees = job$trees, mtry = mtry_for(ncol(x)), replace = replace,
    sample.fraction = job$sample_fraction %||% (if (replace) 1 else 0.632),
    importance = switch(job$importance,
      corrected_impurity = "impurity_corrected", impurity = "impurity", "permutation"
    ),
    scale.permutation.importance = job$importance == "scaled_permutation",
    respect.unordered.factors = if (length(saved$categorical) > 0) "partition" else "ignore",
    # Without out-of-bag error, ranger's permutation importance is all zeros.
    oob.error = job$oob_error || endsWith(job$importance, "permutation"),
    write.forest = FALSE, num.threads = job$threads, verbose = FALSE, ...
  )
}

holdout_importance <- function() {
  first <- sample(rep_len(0:1, nrow(X)))
  halves <- lapply(list(first, 1 - first), function(half) {
    grow(X, y, replace = FALSE, case.weights = half, holdout = TRUE)$variable.importance
  })
  (halves[[1]] + halves[[2]]) / 2
}

fit_ranger <- function() {
  if (job$importance == "holdout_permutation") return(list(importance = holdout_importance()))
  forest <- grow(X, y)
  p <- switch(job$method,
    vita = suppressWarnings(importance_pvalues(forest, "janitza"))[, "pvalue"],
    breiman_cutler = pnorm(forest$variable.importance, lower.tail = FALSE),
    altmann = {
      null <- replicate(job$permutations, grow(X, sample(y))$variable.importance)
      (1 + rowSums(null >= forest$variable.importance)) / (1 + job$permutations)
    }
  )
  list(importance = forest$variable.importance, error = forest$prediction.error, selected = sum(p < 0.05))
}

fit_boruta <- function() {
  found <- Boruta(X, y, getImp = function(x, y, ...) grow(x, y)$variable.importance)
  list(selected = sum(found$finalDecision == "Confirmed"), rounds = nrow(found$ImpHistory))
}

fit_party <- function() {
  controls <- cforest_unbiased(ntree = job$trees, mtry = mtry_for(ncol(X)))
  forest <- cforest(y ~ ., data = cbind(X, y = y), controls = controls)
  conditional <- job$importance == "conditional_permutation"
  # Without pre1.0_0, party sends samples left or right at random instead of permuting.
  list(importance = varimp(forest, conditional = conditional, threshold = job$threshold %||% 0.2, pre1.0_0 = TRUE))
}

fit_varselrf <- function() {
  found <- varSelRF(X, y, ntree = job$trees, ntreeIterat = job$refit_trees)
  steps <- found$selec.history
  list(selected = found$best.model.nvars, error = steps$OOB[steps$Number.Variables == found$best.model.nvars])
}

fit <- switch(request$program,
  ranger = fit_ranger, Boruta = fit_boruta, party = fit_party, varSelRF = fit_varselrf
)

invisible(gc())
cat("5", file = "/proc/self/clear_refs")
runs <- list()
spent <- 0
for (seed in seq_len(request$most_runs)) {
  set.seed(seed)
  start <- Sys.time()
  found <- fit()
  seconds <- as.numeric(Sys.time() - start, units = "secs")
  runs[[seed]] <- c(list(seconds = seconds), lapply(found[request$findings | names(found) == "rounds"], unname))
  spent <- spent + seconds
  if (seed >= request$least_runs && spent >= request$seconds) break
}
peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
answer <- list(runs = runs, peak_megabytes = as.numeric(gsub("\\D", "", peak)) / 1024)
jsonlite::write_json(answer, file.path(folder, "answer.json"), auto_unbox = TRUE, digits = NA, na = "null")
