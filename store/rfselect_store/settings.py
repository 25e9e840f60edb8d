"""Every setting of the service. Each is read from the environment as `RFSELECT_` and its name in capitals."""

import re
from pathlib import Path
from typing import Annotated, Literal

import platformdirs
from pydantic import Field, FilePath, PositiveInt, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from sqlalchemy import URL

from rfselect.data.options import Limits
from rfselect.machine import available_memory, available_threads


class Settings(BaseSettings, Limits):
    model_config = SettingsConfigDict(env_prefix="RFSELECT_", env_ignore_empty=True)

    data_dir: Path = platformdirs.user_data_path("rfselect")
    database_url: str | None = Field(None, repr=False)
    broker_url: str | None = Field(None, repr=False)
    broker_ca_file: FilePath | None = None
    root_path: str = ""
    admin_key: SecretStr | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    slots: PositiveInt = min(available_threads(), 4)
    threads: PositiveInt = available_threads()
    lease_seconds: float = Field(20, ge=1)
    max_attempts: PositiveInt = 4
    dataset_cache_bytes: int = 512 << 20
    upload_wait_seconds: float = Field(20, ge=0)
    client_timeout_seconds: PositiveInt = 75
    callback_hosts: Annotated[list[str], NoDecode] = Field(default_factory=list)

    max_queued_jobs: PositiveInt = 10_000
    max_checked_cells: int = 20_000_000
    max_project_bytes: PositiveInt = 100 << 30
    max_requests_per_minute: PositiveInt = 12_000
    max_reading_seconds: PositiveInt = 1800
    max_request_bytes: PositiveInt = 8 << 20
    max_job_memory_bytes: PositiveInt = available_memory() * 3 // 4

    @field_validator("admin_key")
    @classmethod
    def _long_enough(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value() if key else None
        if text is not None and (len(text) < 24 or not all("!" <= letter <= "~" for letter in text)):
            raise ValueError("RFSELECT_ADMIN_KEY needs 24 or more ASCII characters, and no spaces")
        return key

    @field_validator("database_url")
    @classmethod
    def _known_database(cls, url: str | None) -> str | None:
        if url and not url.startswith(
            ("postgresql://", "postgres://", "postgresql+psycopg://", "sqlite:///")
        ):
            raise ValueError("RFSELECT_DATABASE_URL must start with postgresql:// or sqlite:///")
        return url

    @field_validator("broker_url")
    @classmethod
    def _known_broker(cls, url: str | None) -> str | None:
        if url and not url.startswith(("redis://", "rediss://", "redis+socket://")):
            raise ValueError("RFSELECT_BROKER_URL must start with redis:// or rediss://")
        return url

    @field_validator("root_path")
    @classmethod
    def _plain_path(cls, path: str) -> str:
        path = f"/{path.strip('/')}".rstrip("/")
        if not re.fullmatch(r"(/[\w.~-]+)*", path, re.ASCII):
            raise ValueError("RFSELECT_ROOT_PATH must be a path of letters and digits, such as /rfselect")
        return path

    @field_validator("callback_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: object) -> object:
        return hosts.lower().replace(",", " ").split() if isinstance(hosts, str) else hosts

    @field_validator("log_level", mode="before")
    @classmethod
    def _lower(cls, level: str) -> str:
        return level.lower()

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, folder: Path) -> Path:
        return folder.expanduser().absolute()

    @property
    def effective_database_url(self) -> URL | str:
        return self.database_url or URL.create("sqlite", database=str(self.folder() / "rfselect.sqlite"))

    def folder(self, name: str = "") -> Path:
        """A folder in the data folder, or that itself. Both are made if need be, for their owner alone."""
        for folder in (self.data_dir, self.data_dir / name):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder
