import gc

import pytest
import streamlit as st


@pytest.fixture
def small_host(monkeypatch):
    monkeypatch.setenv("PCA_EXPLORER_CACHE_MB", "12")
    st.cache_resource.clear()
    gc.unfreeze()
    gc.collect()
    yield
    st.cache_resource.clear()
