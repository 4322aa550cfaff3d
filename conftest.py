import shutil

import pytest

from tests.support.corpus import TrappedEngine

pytest_plugins = ["whycopy.testing"]


@pytest.fixture(scope="session")
def cache_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("cache")
        patch.setenv("WHYCOPY_CACHE", str(folder))
        yield folder


@pytest.fixture(autouse=True)
def result_cache(cache_folder):
    """Each test starts without results, but with the translated rules."""
    for kind in ("results", "functions"):
        shutil.rmtree(cache_folder / kind, ignore_errors=True)
    return cache_folder / "results"


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def trapped_engine(tmp_path_factory, monkeypatch):
    engine = TrappedEngine(tmp_path_factory.mktemp("tools"))
    monkeypatch.setenv("PATH", engine.search_path)
    return engine
