"""The report's style sheet, and the Content-Security-Policy that allows it and nothing that can run."""

import hashlib
from base64 import b64encode
from importlib.resources import files

STYLE_SHEET = files(__package__).joinpath("templates/report.css").read_text(encoding="utf-8")
STYLE_SOURCE = f"'sha256-{b64encode(hashlib.sha256(STYLE_SHEET.encode()).digest()).decode()}'"
POLICY = f"default-src 'none'; style-src {STYLE_SOURCE}; img-src data:; base-uri 'none'; form-action 'none'"
