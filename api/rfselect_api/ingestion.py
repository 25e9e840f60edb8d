"""From a received upload to a stored dataset: read in a helper process, under a lease."""

import asyncio
import contextlib
import signal
from collections.abc import Iterator
from contextlib import ExitStack

from anyio import BrokenWorkerProcess

from rfselect.data.description import Description
from rfselect.errors import Failure, InputError, Notice
from rfselect_api.bodies import validated
from rfselect_api.context import Context
from rfselect_api.helpers import READING
from rfselect_api.problems import NO_ROOM, Refusal, as_refusal
from rfselect_api.uploads import DatasetLabels, Upload
from rfselect_store import datasets, matrices
from rfselect_store.database import connect
from rfselect_store.errors import Unavailable
from rfselect_store.models import DatasetRecord, Json
from rfselect_store.projects import Origin
from rfselect_store.settings import Settings

_READER_DIED = InputError(
    "Reading this file stopped the reader. It is damaged, or needs more memory than the service has, "
    "or more time than RFSELECT_MAX_READING_SECONDS allows.",
    "reader_died",
)


async def ingest(
    service: Context,
    origin: Origin,
    upload: Upload,
    base: DatasetRecord | None,
    files: ExitStack,
    at_once: bool,
) -> tuple[DatasetRecord, bool]:
    """The dataset, perhaps still being read, and whether it is new. `files` is closed once they are read."""
    settings = service.settings
    name = upload.labels.name or upload.file_name or (base.name if base else None)
    while True:
        dataset_id, is_new = await service.write(datasets.begin, origin, name, settings)
        record = await service.write(datasets.announce, dataset_id) if at_once else None
        if is_new:
            reading = service.start(_read(service, origin.project, dataset_id, upload, base, files.pop_all()))
        if record:
            return record, is_new
        if is_new:
            await asyncio.wait([reading], timeout=settings.upload_wait_seconds)
            if reading.done() and (refusal := reading.result()):
                raise refusal
        else:
            await service.watcher.wait(dataset_id, settings.upload_wait_seconds)
        if record := await service.write(datasets.announce, dataset_id):
            return record, is_new
        if is_new:
            raise await reading or datasets.not_found(dataset_id)
        # The request that this one replays has failed and left nothing, so this one takes its place.


async def _read(
    service: Context,
    project: str,
    dataset_id: str,
    upload: Upload,
    base: DatasetRecord | None,
    files: ExitStack,
) -> Refusal | None:
    settings = service.settings
    source = (base.id, base.description or {}) if base else None
    with files:
        helper = asyncio.create_task(READING.run(project, _store, settings, dataset_id, upload, source))
        try:
            while not (await asyncio.wait([helper], timeout=min(1, settings.lease_seconds / 4)))[0]:
                with contextlib.suppress(Unavailable):
                    if not await service.write(datasets.renew, dataset_id, settings.lease_seconds):
                        raise datasets.not_found(dataset_id)
            await service.write(datasets.finish, dataset_id, helper.result(), settings)
        except asyncio.CancelledError:
            await _fail(service, dataset_id, datasets.INTERRUPTED)
            raise
        except Exception as error:
            refusal = as_refusal(_READER_DIED if isinstance(error, BrokenWorkerProcess) else error)
            cause = Failure(code=refusal.code, detail=refusal.detail, remedies=refusal.remedies)
            files.close()  # on a full disk, recording the failure needs their room
            await _fail(service, dataset_id, datasets.INTERRUPTED if refusal.status_code == 503 else cause)
            return refusal
        finally:
            helper.cancel()
    return None


async def _fail(service: Context, dataset_id: str, cause: Notice) -> None:
    with contextlib.suppress(Unavailable):  # then the sweeper does it, when the lease ends
        await service.delete(datasets.fail, dataset_id, cause)


@contextlib.contextmanager
def _time_limit(seconds: int) -> Iterator[None]:
    """The alarm ends this process, even while a C library is stuck on a damaged file."""
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


@contextlib.contextmanager
def _blaming_a_full_disk() -> Iterator[None]:
    """Readers take any failure to unpack a file for a fault in that file."""
    try:
        yield
    except InputError as error:
        cause = error.__context__
        while cause and not (isinstance(cause, OSError) and cause.errno in NO_ROOM):
            cause = cause.__context__
        raise cause or error from None


def _store(settings: Settings, dataset_id: str, upload: Upload, source: tuple[str, Json] | None) -> Json:
    from rfselect.data.reading import attach_samples, read_files

    database, sheet = connect(settings), upload.files.get("samples")
    with _time_limit(settings.max_reading_seconds), _blaming_a_full_disk():
        if source and sheet:
            matrix = matrices.whole(settings, source[0])
            reading = attach_samples(
                matrix, Description.model_validate(source[1]), sheet, upload.options, settings
            )
        else:
            reading = read_files(upload.files["file"], sheet, upload.options, settings)
    labels = validated(DatasetLabels, reading.labels | upload.labels.model_dump(exclude_none=True))
    findings = {
        "name": labels.name,
        "reference": labels.reference,
        "user_metadata": labels.metadata,
        "sha256": reading.dataset.sha256,
        "description": reading.description.model_dump(mode="json"),
        "stored_bytes": matrices.save(database, dataset_id, reading.dataset),
    }
    matrices.remember(reading.dataset, settings.dataset_cache_bytes)
    return {column: value for column, value in findings.items() if value is not None}
