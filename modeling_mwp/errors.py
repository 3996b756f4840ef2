"""The errors that a user can cause, and so can mend. Each message names the cause."""


class MwpError(ValueError):
    """A file, model, recipe or argument is wrong."""


class ProblemError(MwpError):
    """One problem or equation cannot be used; others in its batch are not affected."""
