"""Real servers on free loopback ports: Postgres, Redis and rfselect's own commands."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psutil
import psycopg
import pytest
import redis

from tests.service.client import Client

RFSELECT = str(Path(sys.executable).with_name("rfselect"))
ADMIN_KEY = "an-administrators-key-for-tests"


def program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
    ]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"{name} is not installed")


def free_port():
    """Below the range that the system hands out, so that it stays free while its server is down."""
    while True:
        port = 15000 + uuid.uuid4().int % 15000
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def eventually(condition, seconds=120, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition} did not come true in {seconds} s"
        time.sleep(pause)
    return value


def is_running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def environment(settings):
    """This process's environment with only the given settings, and the shared cache of compiled kernels."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("RFSELECT_") or name == "RFSELECT_CACHE_DIR"
    }
    given = {f"RFSELECT_{name.upper()}": str(value) for name, value in settings.items() if value is not None}
    return kept | given


class Server:
    """A process that can be stopped, killed, frozen and started again. Leaving a `with` ends it."""

    process = None

    def __init__(self, command, log, **options):
        self.command, self.log, self.options = [str(word) for word in command], log, options

    def start(self):
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )
        return self

    def wait_until(self, condition):
        def holds():
            assert self.process.poll() is None, self.log.read_text()
            with contextlib.suppress(psycopg.OperationalError, redis.ConnectionError):
                return condition()
            return False

        return eventually(holds)

    def family(self):
        if self.process is None or self.process.poll() is not None:
            return []
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def signal_all(self, number):
        for process in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(number)

    def stop(self, number=signal.SIGTERM):
        """Signal the first process alone. The others must follow it by themselves."""
        family = self.family()
        self.process.send_signal(number)
        status = self.process.wait(60)
        eventually(lambda: not any(map(is_running, family)), 60)
        return status

    def crash(self):
        self.signal_all(signal.SIGSTOP)
        family = self.family()
        self.signal_all(signal.SIGKILL)
        self.process.wait()
        eventually(lambda: not any(map(is_running, family)))

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        if self.process:
            self.crash()


class Postgres(Server):
    def __init__(self):
        initdb, self.port = program("initdb"), free_port()
        # Postgres refuses to run as root, and another user cannot enter pytest's folders.
        self.folder = Path(tempfile.mkdtemp(prefix="rfselect-postgres-"))
        options = {"cwd": self.folder}
        if os.geteuid() == 0:
            options["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        data = self.folder / "data"
        flags = ["--username=rfselect", "--auth=trust", "--no-sync", "--encoding=UTF8", "--locale=C"]
        subprocess.run([initdb, data, *flags], check=True, capture_output=True, **options)
        command = [program("postgres"), "-D", data, "-p", self.port, "-h", "127.0.0.1", "-k", self.folder]
        super().__init__([*command, "-c", "max_connections=200"], self.folder / "log", **options)

    def url(self, database="postgres"):
        return f"postgresql://rfselect@127.0.0.1:{self.port}/{database}"

    def start(self):
        super().start()
        self.wait_until(lambda: psycopg.connect(self.url()).close() is None)
        return self

    def new_database(self, options=""):
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def deadlocks(self):
        return self.log.read_text(errors="replace").count("deadlock detected")

    def __exit__(self, *_):
        if self.family():
            self.signal_all(signal.SIGCONT)
            self.stop(signal.SIGQUIT)  # unlike a kill, this frees its shared memory
        shutil.rmtree(self.folder)


class Redis(Server):
    def __init__(self, folder):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        command = [program("redis-server"), "--port", port, "--bind", "127.0.0.1", "--save", ""]
        super().__init__(command, folder / "redis.log", cwd=folder)

    def start(self):
        super().start()
        self.wait_until(redis.from_url(self.url).ping)
        return self

    def flush(self):
        redis.from_url(self.url).flushall()


class SmallDisk(Server):
    """A file system in memory, mounted on `path` for the commands that start with `prefix` alone."""

    def __init__(self, folder, size):
        self.path = folder / "disk"
        self.path.mkdir()
        script = f'mount -t tmpfs -o size={size} disk "$0" && echo mounted && exec sleep infinity'
        super().__init__([program("unshare"), "-rm", "sh", "-c", script, self.path], folder / "disk.log")

    def start(self):
        super().start()
        self.wait_until(lambda: "mounted" in self.log.read_text())
        self.prefix = [
            program("nsenter"),
            f"--target={self.process.pid}",
            "--user",
            "--mount",
            "--preserve-credentials",
        ]
        self.seen_from_here = Path(f"/proc/{self.process.pid}/root{self.path}")
        return self

    def fill(self, path, leaving=0):
        with path.open("ab", buffering=0) as filler, contextlib.suppress(OSError):
            while shutil.disk_usage(path).free > leaving:
                filler.write(bytes(1 << 16))


class Rfselect(Server):
    """One of rfselect's long-running commands. Keywords are settings, without their prefix."""

    def __init__(self, folder, *arguments, executable=RFSELECT, **settings):
        self.settings = {"data_dir": folder / "data", "admin_key": ADMIN_KEY} | settings
        log = folder / f"{arguments[0]}-{uuid.uuid4().hex[:6]}.log"
        super().__init__([executable, *arguments], log, env=environment(self.settings), cwd=folder)

    def slots(self):
        _, *descendants = self.family()
        return [process for process in descendants if process.ppid() != self.process.pid]


class Api(Rfselect):
    """`rfselect serve` or `rfselect api`. It keeps its port over a restart."""

    def __init__(self, folder, *arguments, **settings):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        super().__init__(folder, *arguments, "--port", port, **settings)

    def start(self):
        seen = self.log.stat().st_size if self.log.exists() else 0
        super().start()
        self.wait_until(lambda: re.search(b"listening on", self.log.read_bytes()[seen:]))
        secret = self.settings["admin_key"] or (self.settings["data_dir"] / "admin.key").read_text().strip()
        self.admin = Client(self.url, secret)
        return self

    def client(self, user=None, project=None):
        """A client with a new key, by default of a new user in a project of their own."""
        request = {"user": user or uuid.uuid4().hex, "project": project}
        key = self.admin.ok("POST", "/v1/keys", json=request)
        client = Client(self.url, key["key"])
        client.key = key
        return client

    def wait_for_workers(self, count=1):
        self.wait_until(lambda: (self.admin.get("/readyz").json()["workers"] or 0) >= count)


def serve(folder, **settings):
    """`with serve(folder) as service:` gives `service.url`, `service.admin` and `service.client()`."""
    return Api(folder, "serve", **settings)


def run(*arguments, **settings):
    command = [RFSELECT, *map(str, arguments)]
    return subprocess.run(command, env=environment(settings), capture_output=True, text=True, check=False)


class Deployment(contextlib.ExitStack):
    """Postgres, Redis, the migration, an API and workers. No two processes share a data folder."""

    def __init__(self, folder, workers=1, **settings):
        super().__init__()
        self.folder, self.workers, self._worker_count, self.settings = folder, [], workers, settings

    def __enter__(self):
        try:
            self.postgres = self.enter_context(Postgres())
            self.redis = self.enter_context(Redis(self.folder))
            self.settings |= {"database_url": self.postgres.new_database(), "broker_url": self.redis.url}
            migration = run("migrate", data_dir=self.folder / "data", **self.settings)
            assert migration.returncode == 0, migration.stderr
            for _ in range(self._worker_count):
                self.add_worker()
            self.api = self.enter_context(Api(self.folder, "api", **self.settings))
            self.api.wait_for_workers(self._worker_count)
        except BaseException:
            self.close()
            raise
        return self

    def add_worker(self, **settings):
        own = {"data_dir": self.folder / f"worker-{len(self.workers)}"}
        self.workers.append(
            self.enter_context(Rfselect(self.folder, "worker", **self.settings | own | settings))
        )
        return self.workers[-1]

    def sql(self, statement, *parameters):
        with psycopg.connect(self.settings["database_url"]) as connection:
            cursor = connection.execute(statement, parameters or None)
            return cursor.fetchall() if cursor.description else None
