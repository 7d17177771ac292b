# Writes rotations.json, so that the tests need no R. From the repository root:
#   Rscript tests/data/make_rotations.R
# Needs psych, GPArotation and jsonlite.
wine <- read.csv("pca_core/data/wine.csv")[1:13]
plain <- function(x) unname(as.matrix(unclass(x)))

rotated <- function(method) {
  fit <- psych::principal(wine, 4, rotate = method)
  list(
    loadings = plain(fit$loadings),
    scores = plain(fit$scores[1:5, ]),
    variance = unname(fit$Vaccounted[1, ]),
    communality = unname(fit$communality),
    correlations = plain(if (is.null(fit$Phi)) diag(4) else fit$Phi)
  )
}

reference <- list(
  varimax = rotated("varimax"),
  promax = rotated("promax"),
  kmo = psych::KMO(wine)$MSA,
  bartlett = psych::cortest.bartlett(cor(wine), nrow(wine))[c("chisq", "df")]
)
jsonlite::write_json(reference, "tests/data/rotations.json", digits = I(11), auto_unbox = TRUE)
