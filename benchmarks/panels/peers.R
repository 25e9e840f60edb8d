# Rscript peers.R TASK FOLDER: the R peers, on the tables that peers.py and speed.py write there.
arguments <- commandArgs(TRUE)
table <- function(name) as.matrix(read.csv(file.path(arguments[2], name), header = FALSE))
answer <- function(values) write.table(values, stdout(), row.names = FALSE, col.names = FALSE)
x <- table("x")
y <- table("y")
set.seed(1)

if (arguments[1] == "ranger") {
  forest <- ranger::ranger(x = x, y = factor(y), num.trees = 500, num.threads = 1)
  new <- table("new")
  answer(min(replicate(3, system.time(predict(forest, new, num.threads = 1))[["user.self"]])))
  quit()
}

# The last lasso fit with at most ten variables chooses them, and a cross-validated ridge refits them.
family <- arguments[1]
if (family == "cox") colnames(y) <- c("time", "status")
folds <- table("folds")
for (run in seq_len(nrow(folds))) {
  predicted <- matrix(0, nrow(x), if (family == "multinomial") length(unique(y[, 1])) else 1)
  for (fold in unique(folds[run, ])) {
    seen <- folds[run, ] != fold
    filled <- apply(x, 2, function(values) replace(values, is.na(values), mean(values[seen], na.rm = TRUE)))
    path <- glmnet::glmnet(filled[seen, ], y[seen, ], family, dfmax = 15, nlambda = 300, type.multinomial = "grouped")
    weights <- if (family == "multinomial") path$beta[[1]] else path$beta
    chosen <- which(weights[, max(which(Matrix::colSums(weights != 0) <= 10))] != 0)
    ridge <- glmnet::cv.glmnet(filled[seen, chosen], y[seen, ], family = family, alpha = 0, nfolds = 5, nlambda = 30)
    kind <- if (family == "cox") "link" else "response"
    predicted[!seen, ] <- predict(ridge, filled[!seen, chosen], s = "lambda.min", type = kind)
  }
  answer(predicted)
}
