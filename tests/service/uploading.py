"""Uploads that never finish, and what they might leave."""

import socket


def leftovers(service):
    return list((service.settings["data_dir"] / "uploads").iterdir())


def start_upload(service, secret, length):
    """A connection that has sent the head of an upload and no more."""
    connection = socket.create_connection(("127.0.0.1", service.admin.base_url.port), timeout=60)
    connection.sendall(
        f"POST /v1/datasets HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {secret}\r\n"
        f"Content-Type: multipart/form-data; boundary=x\r\nContent-Length: {length}\r\n\r\n"
        '--x\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\na,b\n'.encode()
    )
    return connection
