"""`python -m pca_app` is `pca-explorer`."""

from pca_app.cli import main

raise SystemExit(main())
