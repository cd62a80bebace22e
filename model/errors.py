"""What editnts raises. No message about a request repeats the user's text."""


class EditNTSError(Exception):
    """The base of every error that editnts raises."""


class InputError(EditNTSError, ValueError):
    """A text or an option cannot be used. `field` names it as a request does, such as `weights.add`."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.field = field


class FileError(EditNTSError):
    """A corpus, recipe, glossary or document cannot be read. The message names the file, and the line if known."""


class BundleError(EditNTSError):
    """A model bundle is missing, damaged or of a newer format. The message names the file."""


class DeviceError(EditNTSError):
    """The device that was asked for cannot be used."""
