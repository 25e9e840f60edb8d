import json
import subprocess
import sys

from typer.testing import CliRunner

from rfselect_cli.main import app
from tests.data import examples


def inspect(*arguments, **environment):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)], env=environment)


def test_inspect_says_what_was_understood(save):
    output = inspect(save(examples.FEATURECOUNTS), "--samples", save("id,class\na,u\nb,u\nc,v\n")).stdout
    for part in ["featurecounts, samples in columns", "only in the sheet: 1 (c)", "Strand"]:
        assert part in output


def test_json_and_repeated_options(save):
    path = save(examples.LONG + "7,b,K,n.d.,4\n8,b,K,-,5\n")
    result = inspect(path, "--long", "sample,test,result", "--missing", "n.d.", "--missing", "-", "--json")
    answer = json.loads(result.stdout)
    assert (answer["n_samples"], answer["missing_values"], len(answer["sha256"])) == (3, 3, 64)


def test_columns_can_be_searched(save):
    assert json.loads(inspect(save(examples.GEO), "--search", "STAT", "--json").stdout) == [
        {"name": "state", "role": "annotation", "type": "text", "missing": 0, "levels": ["ill", "well"]}
    ]


def test_control_codes_do_not_reach_the_terminal(save):
    assert r"\u001b]0;x" in inspect(save("id,\x1b]0;x\na,1\nb,2\n")).stdout


def test_bad_input_is_one_message(save, tmp_path):
    for result, part in [
        (inspect(tmp_path / "absent"), "Cannot read"),
        (inspect(save(examples.PLINK), "--orientation", "sideways"), "samples_in_rows"),
        (inspect(save(examples.PLINK), RFSELECT_MAX_CELLS="3"), "RFSELECT_MAX_CELLS"),
    ]:
        assert (result.exit_code, result.stdout) == (2, "")
        assert part in result.stderr


def test_reading_text_imports_no_heavy_library(save):
    script = (
        "import sys; from rfselect.data.reading import read_dataset as r; r(sys.argv[1]); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script, save(examples.PLINK)], text=True).split()
    assert not {"pandas", "scipy", "numba", "pyarrow"} & set(modules)
