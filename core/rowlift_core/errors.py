"""The two ways in which work ends early on purpose."""


class RowliftError(Exception):
    """A failure whose text is for the user: what happened, then what to do. It never holds a secret."""


class Cancelled(Exception):
    """The user asked for the work to stop."""
