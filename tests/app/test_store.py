import errno
import os
import secrets
import signal
import subprocess
import sys
import time

import fsspec
import pytest

from pca_app.sharing.store import Store
from pca_core import PCAError


@pytest.fixture(params=["folder", "s3"])
def url(request, tmp_path, monkeypatch):
    if request.param == "folder":
        return str(tmp_path / "shares")
    endpoint = os.environ.get("PCA_TEST_S3_ENDPOINT")
    if not endpoint:
        assert not os.environ.get("CI"), "CI must start the S3 server"
        pytest.skip("no S3 server: .ci/run starts SeaweedFS and sets PCA_TEST_S3_ENDPOINT")
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    fsspec.filesystem("s3").makedirs("pca-tests", exist_ok=True)
    return f"s3://pca-tests/{secrets.token_hex(4)}"


def files_at(url):
    system, root = fsspec.url_to_fs(url)
    system.invalidate_cache()
    return system.find(root)


def test_a_share_is_read_by_token_and_deleted_by_its_creator_alone(url):
    receipt = Store(url, 1000, 30).put(b"table")
    store = Store(url, 1000, 30)
    assert len(bytes.fromhex(receipt.token)) == 16
    assert store.get(receipt.token) == b"table"
    assert receipt.token not in "".join(files_at(url))
    assert not store.delete(receipt.token)
    with pytest.raises(PCAError, match="not here"):
        store.get("../*")
    assert store.holds(receipt.key, receipt.expires)
    assert store.delete(receipt.key)
    assert not store.holds(receipt.key, receipt.expires)
    assert files_at(url) == []


def test_the_quota_refuses_new_shares_and_expiry_frees_it(url, monkeypatch):
    store = Store(url, 1000, 1)
    first = store.put(b"x" * 600)
    with pytest.raises(PCAError, match="full"):
        store.put(b"y" * 600)
    assert store.get(first.token) == b"x" * 600
    monkeypatch.setattr("pca_app.sharing.store._now", lambda: first.expires + 1)
    with pytest.raises(PCAError, match="expired"):
        store.get(first.token)
    assert files_at(url) == []
    assert store.get(store.put(b"y" * 600).token) == b"y" * 600


WRITE_PAST_THE_LIMIT = """
import resource, signal, sys
from pca_app.sharing.store import Store
signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[2]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
Store(sys.argv[1], 10**9, 30).put(bytes(200_000))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX file size limits")
@pytest.mark.parametrize(
    "handler", ["SIG_DFL", "SIG_IGN"], ids=["killed in mid-write", "no more room"]
)
def test_a_failed_write_leaves_earlier_shares_whole(tmp_path, monkeypatch, handler):
    store = Store(str(tmp_path), 10**9, 30)
    earlier = store.put(b"earlier")
    (tmp_path / "someone-elses.txt").touch()
    command = [sys.executable, "-c", WRITE_PAST_THE_LIMIT, str(tmp_path), handler]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if handler == "SIG_DFL":
        assert run.returncode == -signal.SIGXFSZ
        assert [part.stat().st_size for part in tmp_path.glob("*.part")] == [50_000]
    else:
        assert "No share was changed" in run.stderr
    monkeypatch.setattr("pca_app.sharing.store._now", lambda: int(time.time()) + 7200)
    assert store.get(earlier.token) == b"earlier"
    assert sorted(file.suffix for file in tmp_path.iterdir()) == [".share", ".txt"]


def test_the_same_share_from_the_same_creator_is_stored_once(tmp_path):
    store = Store(str(tmp_path / "shares"), 1000, 30)
    assert (
        store.put(b"table", "mine") == store.put(b"table", "mine") != store.put(b"table", "theirs")
    )
    assert len(store.sweep()) == 2


def test_a_read_only_store_with_an_expired_share_serves_its_live_ones(tmp_path, monkeypatch):
    store = Store(str(tmp_path), 1000, days=1)
    receipt = store.put(b"live")
    (tmp_path / f"{'0' * 32}-1.share").write_bytes(b"expired")

    def refuse(*_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("fsspec.implementations.local.LocalFileSystem.rm_file", refuse)
    assert store.get(receipt.token) == b"live"
