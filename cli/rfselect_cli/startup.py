"""What every command that uses the service's database does first."""

import os
from typing import TYPE_CHECKING

from rfselect_store.loading import loading_for_good

if TYPE_CHECKING:
    from rfselect_store.settings import Settings


def prepared_settings(migrate: bool = False) -> "Settings":
    """The settings, once the database answers and has this version's schema."""
    with loading_for_good():
        from rfselect_store import logs, schema
        from rfselect_store.database import connect
        from rfselect_store.settings import Settings

    os.umask(0o077)
    settings = Settings()
    logs.configure(settings.log_level)
    if settings.data_dir.is_dir() and not any(settings.data_dir.iterdir()):
        settings.data_dir.chmod(0o700)
    database = connect(settings)
    schema.prepare(database, migrate or database.is_embedded)
    return settings
