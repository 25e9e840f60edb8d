"""What stands between the parts of a real deployment: nginx, PgBouncer and TLS."""

import os
import socket
import ssl
import tempfile
from contextlib import suppress

import psycopg
import trustme

from tests.service.servers import Server, free_port, program


class Authority:
    """A certificate authority, and its certificate for `localhost`."""

    def __init__(self, folder):
        folder.mkdir()
        authority = trustme.CA()
        self.ca_file, self.key_and_certificate = folder / "ca.pem", folder / "server.pem"
        authority.cert_pem.write_to_path(self.ca_file)
        authority.issue_cert("localhost").private_key_and_cert_chain_pem.write_to_path(
            self.key_and_certificate
        )

    def context(self):
        return ssl.create_default_context(cafile=self.ca_file)


class Listener(Server):
    def start(self):
        def accepts():
            with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", self.port)):
                return True
            return False

        super().start()
        self.wait_until(accepts)
        return self


class TlsRedis(Listener):
    def __init__(self, folder, authority):
        self.port, pem = free_port(), authority.key_and_certificate
        self.url = f"rediss://localhost:{self.port}/0"
        tls = [
            "--tls-port",
            self.port,
            "--tls-cert-file",
            pem,
            "--tls-key-file",
            pem,
            "--tls-auth-clients",
            "no",
        ]
        command = [program("redis-server"), "--port", 0, "--bind", "127.0.0.1", "--save", "", *tls]
        super().__init__(command, folder / "redis.log", cwd=folder)


class PgBouncer(Listener):
    """In transaction mode, with so few connections to the server that clients must share them."""

    def __init__(self, postgres, database_url):
        self.port, name = free_port(), psycopg.conninfo.conninfo_to_dict(database_url)["dbname"]
        self.url = f"postgresql://rfselect@127.0.0.1:{self.port}/{name}"
        # In Postgres's folder, since it too refuses to run as root.
        descriptor, path = tempfile.mkstemp(".ini", dir=postgres.folder)
        os.fchmod(descriptor, 0o644)
        with os.fdopen(descriptor, "w") as file:
            file.write(
                f"[databases]\n{name} = host=127.0.0.1 port={postgres.port} user=rfselect\n"
                f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
                "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
            )
        super().__init__([program("pgbouncer"), path], postgres.folder / "pgbouncer.log", **postgres.options)


class Nginx(Listener):
    """With `location`, the block that the manual gives."""

    def __init__(self, folder, authority, location):
        self.port, pem = free_port(), authority.key_and_certificate
        self.url = f"https://localhost:{self.port}"
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
            f"http {{ access_log off; {' '.join(f'{kind}_temp_path {folder}/{kind};' for kind in kinds)}\n"
            f"server {{ listen 127.0.0.1:{self.port} ssl; ssl_certificate {pem}; ssl_certificate_key {pem};\n"
            f"{location} }} }}"
        )
        super().__init__(
            [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"], folder / "nginx.log"
        )
