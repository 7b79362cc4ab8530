"""Writing a file so that a failure leaves the earlier one whole."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lava_models.base.errors import OutputError


def check_writable(path: str | os.PathLike[str], *inputs: str | os.PathLike[str] | None) -> None:
    """Refuse, before any long work, an output that cannot be written or that is one of the inputs."""
    target = Path(path)
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if target.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise OutputError(f"{target} is a folder, or is not in a folder that can be written.")
    for source in inputs:
        if source and target.exists() and Path(source).exists() and target.samefile(source):
            raise OutputError(f"{target} is also an input. Write the result to another file.")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path, which becomes `path` only if the block succeeds."""
    target = Path(path)
    if target.exists() and not (target.is_file() or target.is_dir()):
        yield target  # A pipe or a device, such as /dev/stdout.
        return
    target = target.resolve()
    partial = target.with_name(f".{os.getpid()}-{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with partial.open("rb") as file:
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"{path} cannot be written: {error.strerror or error}.") from error
