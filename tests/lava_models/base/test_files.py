import os

import pytest

from lava_models.base.errors import OutputError
from lava_models.base.files import check_writable, replacing


@pytest.fixture
def file(tmp_path):
    (tmp_path / "file").write_text("old")
    return tmp_path / "file"


def test_a_failure_leaves_the_earlier_file_and_nothing_else(file):
    with pytest.raises(OutputError, match="cannot be written: No space"), replacing(file) as partial:
        partial.write_text("half")
        raise OSError(28, "No space")
    assert file.read_text() == "old"
    assert list(file.parent.iterdir()) == [file]


def test_folders_are_made_and_a_link_stays_a_link(file, tmp_path):
    (tmp_path / "link").symlink_to(file)
    for path in (tmp_path / "link", tmp_path / "a/b/c"):
        with replacing(path) as partial:
            partial.write_text("new")
    assert file.read_text() == (tmp_path / "a/b/c").read_text() == "new"
    assert (tmp_path / "link").is_symlink()


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with replacing(tmp_path / "pipe") as partial:
        assert partial == tmp_path / "pipe"


def test_an_output_is_no_folder_no_input_and_not_within_a_file(file, tmp_path):
    check_writable(tmp_path / "new/out", file, None)
    check_writable(file, tmp_path, tmp_path / "absent")
    for path in (tmp_path, file / "out"):
        with pytest.raises(OutputError, match="is a folder, or is not in a folder"):
            check_writable(path)
    (tmp_path / "link").symlink_to(file)
    with pytest.raises(OutputError, match="also an input"):
        check_writable(tmp_path / "link", None, file)
