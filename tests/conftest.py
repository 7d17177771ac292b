import pytest


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    """No test touches the share store in the home folder."""
    monkeypatch.setenv("PCA_EXPLORER_STORE", str(tmp_path / "store"))
