"""Why the store refuses a request."""

from rfselect.errors import InputError


class NotFound(InputError):
    """No such thing, or it belongs to another project."""


class Conflict(InputError):
    """The thing is in the wrong state for the request."""


class TooMany(InputError):
    """A project is past a limit that will lift by itself."""


class Unavailable(Exception):
    """The database cannot be reached for now."""


class DiskFull(Unavailable):
    """The database has no room for a write."""
