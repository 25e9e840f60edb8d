"""docs/errors.md has a row for each error code in the source, and for no other."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
ERRORS = {"InputError", "LimitError", "NotFound", "Conflict", "TooMany", "Refusal"}
UNWRITTEN = {"bad_request", "method_not_allowed", "invalid_input"}
"""Made from the name of an HTTP status, and the default."""


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def codes_in_source():
    """Each code, with a place that raises it. In the service, a `Notice` is why a job or dataset failed."""
    places = {}
    for part in ("core", "store", "api", "worker", "cli"):
        raisers = ERRORS if part in ("core", "cli") else {*ERRORS, "Notice"}
        for path in (ROOT / part).rglob("*.py"):
            for call in ast.walk(ast.parse(path.read_text())):
                if isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] in raisers:
                    for node in call.args[1:2] + [word.value for word in call.keywords if word.arg == "code"]:
                        places |= dict.fromkeys(literals(node), f"{path.relative_to(ROOT)}:{call.lineno}")
    return places


def test_the_table_of_error_codes_is_complete():
    listed = re.findall(
        r"^\| `(\w+)` \|[\d ]+\| \S.* \|$", (ROOT / "docs/errors.md").read_text(), re.MULTILINE
    )
    places = codes_in_source()
    chores = [f"Add a row for `{code}`, raised at {at}." for code, at in places.items() if code not in listed]
    chores += [f"Remove `{code}`: nothing raises it." for code in set(listed) - set(places) - UNWRITTEN]
    chores += [f"`{code}` has two rows." for code in set(listed) if listed.count(code) > 1]
    assert not chores, "\n".join(["In docs/errors.md:", *chores])
