"""How much input is accepted, and the refusals past that."""

from dataclasses import dataclass

from pca_core.messages import PCAError

MB = 1_000_000
STREAM_COLUMNS = 2_000


class TooLargeError(PCAError):
    """Input past a limit on size, which streaming may still take."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Use fewer rows, or `pca-explorer fit`, which streams CSV and Parquet files "
            "of any length."
        )
        self.cause = cause


class NotStreamableError(PCAError):
    """A file or a choice that needs the whole table in memory."""


@dataclass(frozen=True)
class Limits:
    cells: int = 100_000_000
    columns: int = 100_000
    unpacked_mb: int = 1_000
    """The size of a file once it is decompressed."""

    def check_shape(self, rows: int, columns: int, what: str = "The table") -> None:
        if columns > self.columns:
            raise PCAError(
                f"{what} has {columns:,} columns; the limit is {self.columns:,}. "
                "Keep the columns that vary most."
            )
        if rows * columns > self.cells:
            raise TooLargeError(
                f"{what} has {rows * columns:,} cells ({rows:,} rows × {columns:,} columns); the "
                f"limit is {self.cells:,}."
            )

    def check_generated(self, rows: int, columns: int) -> None:
        self.check_shape(1, columns, "The generated table")
        if rows * columns > self.cells:
            raise PCAError(
                f"{rows:,} rows × {columns:,} columns is {rows * columns:,} cells; the limit is "
                f"{self.cells:,}. Ask for fewer rows or columns."
            )

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_mb * MB:
            raise TooLargeError(
                f"Unpacked, the data is {size / MB:,.0f} MB or more; the limit is "
                f"{self.unpacked_mb:,} MB."
            )


def needs_memory(what: str) -> NotStreamableError:
    return NotStreamableError(f"{what} needs the whole table in memory, so it cannot be streamed.")


def refuse_too_wide_to_stream(columns: int) -> None:
    if columns > STREAM_COLUMNS:
        raise NotStreamableError(
            f"The table has {columns:,} columns; the limit for streaming and clusters is "
            f"{STREAM_COLUMNS:,}. Choose fewer columns, or fit it in memory."
        )
