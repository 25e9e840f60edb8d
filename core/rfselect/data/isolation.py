"""Loading a file in a child process, for the libraries that can hang or crash on a damaged one.

The child takes the file as standard input. It writes a line of JSON, with an error or with what the loader
says about the file, and then the loader's arrays as .npy.
"""

import faulthandler
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from rfselect.data.context import Context, library_failures
from rfselect.data.options import Limits, ReadOptions
from rfselect.errors import InputError, LimitError

Loaded = tuple[dict[str, Any], list[NDArray[Any]]]
_BYTES_PER_ALLOWANCE = 50_000_000


def load_isolated(
    loader: Callable[[IO[bytes], Context], Loaded], file: IO[bytes], kind: str, context: Context
) -> Loaded:
    """`loader` is a function at the top of its module. `kind` names the format in a message."""
    options = context.options.model_dump_json(include={"layer"})
    limits = context.limits.model_dump_json(include=set(Limits.model_fields))
    command = [
        sys.executable,
        "-P",
        "-m",
        __name__,
        loader.__module__,
        loader.__name__,
        kind,
        options,
        limits,
    ]
    file.flush()
    with tempfile.TemporaryFile() as answer:
        if subprocess.run(command, stdin=file, stdout=answer, stderr=subprocess.DEVNULL).returncode:
            raise InputError(
                f"The file begins like {kind}, but loading it crashed or stalled. It is damaged, so save or "
                "copy it again, or else it needs more memory or a higher RFSELECT_MAX_H5AD_SECONDS.",
                "damaged_file",
            )
        answer.seek(0)
        said = json.loads(answer.readline())
        if "error" in said:
            detail, code = said["error"]
            raise (LimitError if code == "limit_exceeded" else InputError)(detail, code)
        return said["about"], [np.load(answer) for _ in range(said["arrays"])]


def allow_time(n_bytes: int, context: Context) -> None:
    """In the child: from now on, the time that this many bytes may take."""
    # This watchdog is a C thread, so it fires while a library holds the interpreter.
    seconds = context.limits.max_h5ad_seconds * (1 + n_bytes / _BYTES_PER_ALLOWANCE)
    faulthandler.dump_traceback_later(seconds, exit=True)


def allow_memory(n_bytes: int) -> None:
    """In the child: this much more, for a format whose sizes cannot be checked before it is loaded."""
    import psutil

    if sys.platform == "linux":
        process = psutil.Process()
        most, hard = process.memory_info().vms + n_bytes, process.rlimit(psutil.RLIMIT_AS)[1]
        process.rlimit(psutil.RLIMIT_AS, (most if hard == psutil.RLIM_INFINITY else min(most, hard), hard))


def _main(module: str, function: str, kind: str, options: str, limits: str) -> None:
    context = Context(ReadOptions.model_validate_json(options), Limits.model_validate_json(limits))
    loader = getattr(import_module(module), function)
    sys.stdin.buffer.seek(0)
    try:
        with library_failures(kind):
            about, arrays = loader(sys.stdin.buffer, context)
        said = {"about": about, "arrays": len(arrays)}
    except InputError as error:
        said, arrays = {"error": [error.detail, error.code]}, []
    faulthandler.cancel_dump_traceback_later()
    print(json.dumps(said), flush=True)
    for array in arrays:
        np.save(sys.stdout.buffer, array, allow_pickle=False)


if __name__ == "__main__":
    _main(*sys.argv[1:])
