"""The script that people write today: `python peer_script.py FILE [--chunked]`."""

import sys

import pandas as pd
from sklearn.decomposition import PCA, IncrementalPCA
from sklearn.preprocessing import StandardScaler

if "--chunked" in sys.argv:
    pca = IncrementalPCA()
    for chunk in pd.read_csv(sys.argv[1], chunksize=50_000):
        pca.partial_fit(chunk)
else:
    numbers = pd.read_csv(sys.argv[1]).select_dtypes("number").dropna()
    pca = PCA().fit(StandardScaler().fit_transform(numbers))
print(pca.explained_variance_ratio_)
