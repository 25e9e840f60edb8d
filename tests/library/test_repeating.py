import hashlib
import json
from pathlib import Path

import pytest

from tests.library.examples import command, counts_and_sheet, result_of

COUNTS, SHEET = counts_and_sheet()
DATA = ["counts.txt", "--samples", "sheet.csv"]
AGAIN = [*DATA, "--spec", "result.json"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("counts.txt").write_bytes(COUNTS)
    Path("sheet.csv").write_bytes(SHEET)


def saved(*arguments):
    result = result_of(*arguments)
    Path("result.json").write_text(json.dumps(result))
    return result


def first_run(*options):
    return saved("select", *DATA, "--outcome", "class", "--normalize", "none", *options)


def warned(result):
    return {notice["code"]: notice["detail"] for notice in result["warnings"]}


def test_a_repeat_reads_the_file_as_the_first_run_did():
    first = first_run()
    assert first["run"]["request"] == {"outcome": "class"}
    assert first["run"]["reading"] == {
        "ordered": [],
        "format": "featurecounts",
        "options": {"normalize": "none"},
        "normalize": "none",
        "warnings": [],
        "file_sha256": hashlib.sha256(COUNTS).hexdigest(),
        "samples_sha256": hashlib.sha256(SHEET).hexdigest(),
    }
    ended = command("select", *AGAIN, "--json")
    again = json.loads(ended.stdout)
    assert "as the earlier run did: --normalize none" in ended.stderr
    assert len(first["selected"]) > 20
    assert (again["selected"], again["warnings"]) == (first["selected"], first["warnings"])
    assert all(again["run"][name] == first["run"][name] for name in ("spec", "reading", "sha256"))


@pytest.mark.parametrize(
    ("file", "content", "options", "cause"),
    [
        ("counts.txt", COUNTS, ["--normalize", "cpm"], "read differently"),
        ("counts.txt", COUNTS.replace(b"gene7\t", b"other\t"), [], "file is not the same"),
        ("sheet.csv", SHEET.replace(b"s1,case", b"s1,control"), [], "sample sheet"),
    ],
    ids=["options", "file", "sheet"],
)
def test_a_repeat_on_other_data_says_so(file, content, options, cause):
    first_run()
    Path(file).write_bytes(content)
    ended = command("select", *AGAIN, *options, "--json")
    assert cause in warned(json.loads(ended.stdout))["data_differ"]
    assert "The data differ" in ended.stderr


def test_the_same_table_in_another_file_is_the_same_data():
    first = first_run()
    Path("counts.txt").write_bytes(COUNTS.replace(b"\n", b"\r\n"))
    assert result_of("select", *AGAIN)["warnings"] == first["warnings"]


def test_a_forgotten_sheet_is_named():
    first_run()
    ended = command("select", "counts.txt", "--spec", "result.json")
    assert (ended.exit_code, "give it with --samples" in ended.stderr) == (2, True)


@pytest.mark.parametrize("change", [["--alpha", 0.01], ["--method", "ranking"]])
def test_an_option_changes_the_request_and_not_the_defaults_that_filled_it(change):
    seed = first_run("--exclude", "gene3")["run"]["spec"]["seed"]
    saved("select", *AGAIN)  # A repeat of a repeat still knows the request.
    changed = result_of("select", *AGAIN, *change)
    fresh = first_run("--exclude", "gene3", "--seed", seed, *change)
    assert (changed["run"]["spec"], changed["selected"]) == (fresh["run"]["spec"], fresh["selected"])
    assert changed["run"]["request"] == fresh["run"]["request"]


def test_a_result_with_no_request_or_reading_repeats_and_says_what_it_cannot_know():
    first = first_run("--method", "breiman_cutler", "--trees", 50)
    del first["run"]["request"], first["run"]["reading"]
    Path("result.json").write_text(json.dumps(first))
    assert result_of("select", *AGAIN, "--normalize", "none")["selected"] == first["selected"]
    assert "reading options" in warned(result_of("select", *AGAIN, "--normalize", "cpm"))["data_differ"]
    assert "are kept" in warned(result_of("select", *AGAIN, "--method", "ranking"))["earlier_defaults"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("stability", ["--outcome", "class", "--resamples", 2]),
        ("tune", ["--outcome", "class", "--replicates", 2, "--grid", "mtry=2"]),
        ("study", ["--method", "vita", "--replicates", 2]),
    ],
)
def test_every_kind_of_job_repeats(name, options):
    first = saved(name, *DATA, "--normalize", "none", "--trees", 20, *options)
    again = result_of(name, *AGAIN)
    assert first["run"]["reading"]["options"] == {"normalize": "none"}
    assert again["run"]["request"] == first["run"]["request"] | {"seed": first["run"]["spec"]["seed"]}
    assert again | {"run": again["run"]["sha256"]} == first | {"run": first["run"]["sha256"]}


@pytest.mark.parametrize(
    "arguments",
    [
        ["select", *DATA, "--groups", "a", "--groups", "b"],
        ["select", *DATA, "--outcome=a", "--outcome", "b"],
        ["inspect", *DATA, "--samples", "other.csv"],
        ["study", "--k", 1, "--k", 2],
        ["study", "--crossed", "--one-at-a-time"],
        ["keys", "create", "--user", "a", "--user", "b"],
    ],
)
def test_two_values_for_an_option_that_takes_one_are_refused(arguments):
    ended = command(*arguments)
    assert (ended.exit_code, "takes one value" in ended.stderr) == (2, True)


def test_the_same_value_twice_loses_nothing():
    assert result_of("inspect", *DATA, "--samples", "sheet.csv", "--json")["n_samples"] == 30


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"outcome": "class", "groups": "a", "groups": "b"}', "'groups' is given twice"),
        ('{"run": {"spec": 3}}', "spec"),
        ("[]", "one JSON object"),
        ("outcome: class", "not valid JSON"),
    ],
)
def test_a_bad_spec_file_is_refused_with_its_cause(text, words):
    Path("result.json").write_text(text)
    ended = command("select", *AGAIN)
    assert (ended.exit_code, words in ended.stderr) == (2, True)
