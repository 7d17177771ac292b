"""The app that people write today. Like ours, it opens on an example."""

import pandas as pd
import plotly.express as px
import streamlit as st
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler


@st.cache_data
def read(file):
    return pd.read_csv(file) if file else load_wine(as_frame=True).data


numbers = read(st.sidebar.file_uploader("CSV")).select_dtypes("number").dropna()
k = st.slider("Components", 2, min(numbers.shape), 2)
pca = PCA(k)
scores = pca.fit_transform(StandardScaler().fit_transform(numbers))
st.plotly_chart(px.bar(y=pca.explained_variance_ratio_))
st.plotly_chart(px.line(y=pca.explained_variance_ratio_.cumsum()))
st.plotly_chart(px.scatter(x=scores[:, 0], y=scores[:, 1]))
