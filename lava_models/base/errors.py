"""The errors that a user can cause, and mend. Each message is one line that says how."""


class KenyonError(Exception):
    """Base of every error that Kenyon raises on purpose."""


class SettingError(KenyonError, ValueError):
    """A camera, model, circuit or option that cannot be used."""


class RecordingError(KenyonError):
    """A recording that is missing, damaged or does not fit the camera."""


class MemoryFileError(KenyonError):
    """A memory file that cannot be read."""


class OutputError(KenyonError):
    """A result that cannot be written."""


class BackendError(KenyonError):
    """A back end that is not available, or cannot run this model."""


class ProcessError(BackendError):
    """A Lava process or a remote job that failed while running."""
