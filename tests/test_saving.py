"""Saving treats the file that is there as writing into it would."""

import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import optbin
import pytest
from support import N, rows

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and owners")
as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="changes owners")
MODEL = optbin.obwoe(rows(N), "y")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.json"
    path.write_text("old")
    return path


def test_a_read_only_file_is_refused_also_behind_a_link(old):
    old.chmod(0o444)
    (link := old.with_name("link")).symlink_to(old)
    for path in (old, link):
        with pytest.raises(PermissionError, match=f"can't write {path}"):
            MODEL.save(path)
    assert old.read_text() == "old" and set(old.parent.iterdir()) == {old, link}


@pytest.mark.parametrize("exists", [True, False])
def test_links_stay_and_their_end_is_written(old, exists):
    (old.parent / "live").mkdir()
    (first := old.parent / "live" / "model.json").symlink_to("../second")
    (second := old.with_name("second")).symlink_to(old.name)
    if not exists:
        old.unlink()
    MODEL.save(first)
    assert first.is_symlink() and second.is_symlink() and optbin.load(old) == MODEL


def test_a_loop_of_links_is_an_error(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(OSError, match="can't write"):
        MODEL.save(tmp_path / "loop")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        MODEL.save(pipe)
        MODEL.save(tmp_path / "file")
        assert reader.read() == (tmp_path / "file").read_bytes() and pipe.is_fifo()


def test_the_mode_is_kept(old):
    old.chmod(0o640)
    MODEL.save(old)
    assert stat.S_IMODE(old.stat().st_mode) == 0o640 and optbin.load(old) == MODEL


@as_root
def test_the_superuser_keeps_the_owner(old):
    os.chown(old, 1234, 5678)
    MODEL.save(old)
    assert (old.stat().st_uid, old.stat().st_gid) == (1234, 5678) and optbin.load(old) == MODEL


AS_COLLEAGUE = """
import optbin, os, sys
model = optbin.obwoe({"x": [1, 2] * 50, "y": [0, 1, 1, 0] * 25}, "y")
os.setgroups([5678]), os.setgid(4321), os.setuid(4321)
model.save(sys.argv[1])
"""


@as_root
@pytest.mark.parametrize("mode", [0o664, 0o644])
def test_a_colleague_keeps_the_group_and_saves_only_where_the_group_may_write(mode):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        (path := Path(folder, "model.json")).write_text("old")
        os.chown(path, 1234, 5678)
        path.chmod(mode)
        ran = subprocess.run([sys.executable, "-c", AS_COLLEAGUE, path], capture_output=True)
        if mode == 0o664:
            assert (path.stat().st_uid, path.stat().st_gid) == (4321, 5678), ran.stderr
        else:
            assert b"PermissionError" in ran.stderr and path.read_text() == "old"
