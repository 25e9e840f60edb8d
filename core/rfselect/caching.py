"""Where compiled kernels and interrupted studies are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("RFSELECT_CACHE_DIR") or user_cache_path("rfselect"))
