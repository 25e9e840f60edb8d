from itertools import count

import pytest

from rfselect.data.options import Limits, ReadOptions
from rfselect.data.reading import read_dataset
from rfselect.errors import InputError


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Writes text or bytes to a new file whose name says nothing about its format."""
    folder, numbers = tmp_path_factory.mktemp("files"), count()

    def save(content):
        path = folder / str(next(numbers))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture(scope="session")
def read(save):
    def read(content, sheet=None, limits=None, **options):
        samples = None if sheet is None else save(sheet)
        return read_dataset(save(content), samples, ReadOptions(**options), Limits(**limits or {}))

    return read


@pytest.fixture(scope="session")
def refusal(read):
    """The message with which a file is refused under the given code."""

    def refusal(code, *arguments, **options):
        with pytest.raises(InputError) as caught:
            read(*arguments, **options)
        assert caught.value.code == code, caught.value.detail
        return caught.value.detail

    return refusal
