"""The one error that users are meant to read."""


class InputError(ValueError):
    """A file, image, setting or message is unusable; the text says which, and why."""
