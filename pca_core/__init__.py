from pca_core._decomposition import Decomposition
from pca_core._fit import fit
from pca_core.messages import Note, PCAError
