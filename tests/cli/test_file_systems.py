"""What network file systems and full disks do, played by a preloaded library."""

import fcntl
import os
import subprocess

import pytest
from conftest import ARCHIVE, PROGRAM

PRELUDE = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
"""

# The nth `close` of a file that was written, and whose path holds the pattern, reports a full quota.
QUOTA_AT_CLOSE = """
int close(int fd) {
  static int seen;
  char link[64], path[4096] = "";
  struct stat status;
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  int fails = (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY && fstat(fd, &status) == 0 && status.st_size > 0 &&
              readlink(link, path, sizeof path - 1) > 0 && strstr(path, getenv("PATTERN")) &&
              ++seen == atoi(getenv("NTH"));
  int result = syscall(SYS_close, fd);
  return fails ? (errno = EDQUOT, -1) : result;
}
"""

NO_FOLDER_SYNC = """
int fsync(int fd) {
  struct stat status;
  return fstat(fd, &status) == 0 && S_ISDIR(status.st_mode) ? (errno = EINVAL, -1) : syscall(SYS_fsync, fd);
}
"""

LOOKS_LIKE_NFS = """
#include <sys/vfs.h>
int statfs(const char* path, struct statfs* status) {
  int result = syscall(SYS_statfs, path, status);
  status->f_type = 0x6969;
  return result;
}
"""

SOME_STATES = ("--from", 1853, "--to", 1853.65)


def preloading(work, code, **variables):
    (work / "shim.c").write_text(PRELUDE + code)
    subprocess.run(["cc", "-shared", "-fPIC", "-o", "shim.so", "shim.c"], cwd=work.path, check=True)
    return {**os.environ, "LD_PRELOAD": str(work / "shim.so"), **variables}


@pytest.mark.parametrize(
    ("words", "pattern", "nth"),
    [
        (("render", "m87.yaml", "--set", "fits=true"), ".fits", 1),
        (("render", "m87.yaml"), "frames/frame_", 1),
        (("capture", "m87.yaml", "--set", "frames.count=1"), "capture.h5", 3),
        (("decode", ARCHIVE, "out", "--at", 1860), ".h5", 1),
        (("decode", ARCHIVE, "out", "--at", 1860), ".h5", 2),
    ],
)
def test_an_error_at_close_is_reported_and_leaves_no_file(work, words, pattern, nth):
    done = work.run(*words, status=2, env=preloading(work, QUOTA_AT_CLOSE, PATTERN=pattern, NTH=str(nth)))
    assert "quota" in done.stderr
    assert [path for path in (work / "out").rglob("*") if pattern in str(path)] == []
    work.run(*words)


def test_nothing_is_deleted_if_a_file_of_the_archive_fails_at_close(work):
    work.run("decode", ARCHIVE, "dumps", *SOME_STATES)
    before = sorted((work / "dumps").iterdir())
    failing = preloading(work, QUOTA_AT_CLOSE, PATTERN=".group", NTH="1")
    work.run("watch", "dumps", "run.ddc", "--delete", "--until-idle", 0, status=2, env=failing)
    assert sorted((work / "dumps").iterdir()) == before[1:]


def test_a_file_system_that_cannot_sync_a_folder_takes_an_archive(work):
    work.run("decode", ARCHIVE, "dumps", *SOME_STATES)
    work.run("encode", "dumps", "run.ddc", env=preloading(work, NO_FOLDER_SYNC))
    work.run("verify", "run.ddc", "--against", "dumps")


def test_on_a_shared_file_system_a_dump_is_deleted_only_once_a_later_one_exists(work):
    work.run("decode", ARCHIVE, "source", *SOME_STATES)
    paths = sorted((work / "source").iterdir())
    (work / "dumps").mkdir()
    shared = preloading(work, LOOKS_LIKE_NFS)
    for arrivals in (paths[:4], paths[4:]):
        for path in arrivals:
            path.rename(work / "dumps" / path.name)
        said = work.run("watch", "dumps", "run.ddc", "--delete", "--gop", 3, "--until-idle", 0, env=shared).stderr
        assert [path.name for path in (work / "dumps").glob("*.h5")] == [arrivals[-1].name]
        assert "only a later dump" in said
    with (work / "dumps/.slowlight-watch").open() as lock:  # as a watcher on another machine would hold it
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another slowlight" in work.run("watch", "dumps", "b.ddc", "--delete", status=2, env=shared).stderr


def test_decode_goes_on_where_a_full_disk_stopped_it(work):
    work.run("decode", ARCHIVE, "whole", *SOME_STATES)
    failing = preloading(work, QUOTA_AT_CLOSE, PATTERN=".h5", NTH="6")
    assert "run the command again" in work.run("decode", ARCHIVE, "cut", *SOME_STATES, status=2, env=failing).stderr
    assert "Kept 2 dumps" in work.run("decode", ARCHIVE, "cut", *SOME_STATES).stderr
    assert work.files("cut") == work.files("whole")
    assert "--overwrite" in work.run("decode", ARCHIVE, "cut", *SOME_STATES, status=2).stderr


def test_a_log_on_a_full_disk_stops_no_work(work):
    work.run("decode", ARCHIVE, "dumps", *SOME_STATES)
    words = [PROGRAM, "watch", "dumps", "run.ddc", "--delete", "--until-idle", "0"]
    with open("/dev/full", "w") as full:
        assert subprocess.run(words, cwd=work.path, stdout=subprocess.DEVNULL, stderr=full).returncode == 0
    assert not any((work / "dumps").iterdir())
