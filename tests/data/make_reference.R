# Writes reference.json, so that the tests need no R. From the repository root:
#   Rscript tests/data/make_reference.R
# Needs FactoMineR, missMDA and jsonlite (conda-forge: r-missmda r-jsonlite).
library(FactoMineR)

plain <- function(x) unname(as.matrix(unclass(x)))

describe <- function(name, scale) {
  table <- read.csv(file.path("pca_core/data", paste0(name, ".csv")), stringsAsFactors = TRUE)
  last <- ncol(table)
  facto <- PCA(table, scale.unit = scale, ncp = 3, quali.sup = last, graph = FALSE)
  base <- prcomp(table[-last], scale. = scale)
  loadings <- base$rotation[, 1:3] %*% diag(base$sdev[1:3])
  list(
    eigenvalues = unname(facto$eig[1:3, 1]),
    coordinates = plain(facto$var$coord),
    correlations = plain(facto$var$cor),
    cos2 = plain(facto$var$cos2),
    contributions = plain(facto$var$contrib),
    scores = plain(facto$ind$coord[1:5, ]),
    sample_cos2 = plain(facto$ind$cos2[1:5, ]),
    sample_contributions = plain(facto$ind$contrib[1:5, ]),
    eta2 = as.vector(facto$quali.sup$eta2),
    prcomp_variances = base$sdev^2,
    prcomp_scores = plain(base$x[1:5, 1:3]),
    varimax = plain(varimax(loadings)$loadings)
  )
}

# Wine with every seventh cell missing, counted down the columns.
filled <- function(scale) {
  wine <- as.matrix(read.csv("pca_core/data/wine.csv")[1:13])
  gaps <- seq(1, length(wine), by = 7)
  wine[gaps] <- NA
  missMDA::imputePCA(wine, ncp = 2, scale = scale, threshold = 1e-12)$completeObs[gaps]
}

reference <- lapply(c(standardised = TRUE, centred = FALSE), function(scale) {
  list(wine = describe("wine", scale), iris = describe("iris", scale), filled = filled(scale))
})
jsonlite::write_json(reference, "tests/data/reference.json", digits = I(11))
