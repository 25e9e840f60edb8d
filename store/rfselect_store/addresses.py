"""Where callbacks may go."""

import httpx

from rfselect.errors import InputError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def allowed_url(text: str, allowed_hosts: list[str]) -> httpx.URL:
    """The address as the sender will read it, if the operator allows its host. This makes no connection."""
    try:
        url = httpx.URL(text)
        usable = url.scheme in _DEFAULT_PORTS and url.host and not url.userinfo and (url.port or 0) < 65536
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise InputError(
            "callback_url: give an http or https address, without a user name or password.",
            "invalid_callback_url",
        )
    host = f"[{url.host}]" if ":" in url.host else url.host
    port = _DEFAULT_PORTS[url.scheme] if url.port is None else url.port
    if host not in allowed_hosts and f"{host}:{port}" not in allowed_hosts:
        raise InputError(
            f"callback_url: callbacks to {host}:{port} are not allowed. "
            "The operator can add that to RFSELECT_CALLBACK_HOSTS.",
            "callback_host_not_allowed",
        )
    return url
