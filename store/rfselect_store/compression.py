"""Every large value is compressed before its transaction begins, and the database stores it as it is."""

import zstandard

from rfselect.arrays import Arrays, pack, unpack


def compress(content: bytes) -> bytes:
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(content)


decompress = zstandard.decompress


def compress_arrays(arrays: Arrays) -> bytes:
    return compress(pack(arrays))


def decompress_arrays(stored: bytes) -> Arrays:
    return unpack(decompress(stored))
