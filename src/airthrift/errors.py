"""The errors that airthrift raises on purpose. Any other exception is a bug in airthrift."""


class AirthriftError(Exception):
    """Base of all deliberate errors. The message is written for the user."""

    exit_code = 2


class InputError(AirthriftError, ValueError):
    """A file or an argument is wrong. The message names the file, the place and the cause."""


class CheckError(AirthriftError):
    """The input is well formed, but a requirement on the result cannot be met."""

    exit_code = 1
