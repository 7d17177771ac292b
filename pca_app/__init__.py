"""The page, its figures, share links, downloads and the command line."""
