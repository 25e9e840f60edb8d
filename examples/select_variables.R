# Upload a table, run a selection and print the selected variables.
#   RFSELECT_URL=http://127.0.0.1:8000 RFSELECT_KEY=... Rscript select_variables.R FILE OUTCOME
library(httr2)

api <- function(...) {
  request(Sys.getenv("RFSELECT_URL")) |>
    req_url_path_append("v1", ...) |>
    req_auth_bearer_token(Sys.getenv("RFSELECT_KEY")) |>
    req_error(body = \(response) resp_body_json(response)$detail)
}
fetch <- function(request) resp_body_json(req_perform(request), simplifyVector = TRUE)
wait_for <- function(thing, kind) {
  while (thing$status %in% c("reading", "queued", "running")) {
    thing <- api(kind, thing$id) |> req_url_query(wait = 60) |> fetch()
  }
  thing
}

arguments <- commandArgs(trailingOnly = TRUE)
dataset <- api("datasets") |> req_body_multipart(file = curl::form_file(arguments[1])) |> fetch() |> wait_for("datasets")
job <- api("jobs") |> req_body_json(list(dataset_id = dataset$id, outcome = arguments[2])) |> fetch() |> wait_for("jobs")
result <- api("jobs", job$id, "result") |> fetch()
writeLines(as.character(result$selected))
