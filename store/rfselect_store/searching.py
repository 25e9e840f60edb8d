"""Finding part of a text in any letter case. SQL's own `lower` may know only ASCII."""

import glob
import re

from sqlalchemy import ColumnElement, SQLColumnExpression
from sqlalchemy.orm import Session


def contains(session: Session, column: SQLColumnExpression[str | None], text: str) -> ColumnElement[bool]:
    letters = [_cases(letter) for letter in text]
    if session.get_bind().dialect.name == "sqlite":
        globs = (f"[{cases}]" if len(cases) > 1 else glob.escape(cases) for cases in letters)
        return column.bool_op("GLOB")(f"*{''.join(globs)}*")
    return column.regexp_match("".join(f"(?:{'|'.join(map(re.escape, cases))})" for cases in letters))


def _cases(letter: str) -> str:
    cases = {letter, letter.lower(), letter.upper(), letter.casefold()}
    return "".join(sorted(case for case in cases if len(case) == 1))
