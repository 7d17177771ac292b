"""How much input is accepted, and the refusals past that."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pca_core.messages import PCAError

MB = 1_000_000
STREAM_COLUMNS = 2_000
WORD_CELLS = 4
"""A cell of text takes about as much memory as so many numbers."""


class TooLargeError(PCAError):
    """Input past a limit on size, which streaming may still take."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Use fewer rows, or `pca-explorer fit`, which streams CSV and Parquet files "
            "of any length."
        )
        self.cause = cause

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self.cause,)


class NotStreamableError(PCAError):
    """A file or a choice that needs the whole table in memory."""


@dataclass(frozen=True)
class Limits:
    """How much input is accepted. Past a limit, reading raises `PCAError`.

    Parameters
    ----------
    cells, columns : int
        Of a table.
    unpacked_mb : int
        The size of a file once it is decompressed, and of the text in it.
    reading_mb : int or None, default=None
        If given, the formats that can swell beyond what their metadata says are read in a child
        process, which may take this much memory. Set it for files from strangers.
    on_size : callable or None, default=None
        Is told a size in bytes before about that much memory is taken. It may wait, or raise.

    Examples
    --------
    >>> import pca_core
    >>> pca_core.read(b"a,b,c\\n1,2,3\\n4,6,5", limits=pca_core.Limits(columns=2))
    Traceback (most recent call last):
    pca_core.messages.PCAError: The table has 3 columns; the limit is 2. Keep the columns that vary most.
    """

    cells: int = 100_000_000
    columns: int = 100_000
    unpacked_mb: int = 1_000
    reading_mb: int | None = None
    on_size: Callable[[int], None] | None = field(default=None, compare=False, repr=False)

    def announce(self, size: int) -> None:
        if self.on_size:
            self.on_size(size)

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
        self.announce(8 * rows * columns)

    def check_words(self, count: int) -> None:
        if count > (most := self.cells // WORD_CELLS):
            raise TooLargeError(
                f"The table has too many cells of text or marks such as NA; the limit is {most:,}."
            )

    def check_generated(self, rows: int, columns: int) -> None:
        self.check_shape(1, columns, "The generated table")
        if rows * columns > self.cells:
            raise PCAError(
                f"{rows:,} rows × {columns:,} columns is {rows * columns:,} cells; the limit is "
                f"{self.cells:,}. Ask for fewer rows or columns."
            )
        self.announce(8 * rows * columns)

    def check_unpacked(self, size: int) -> None:
        if size > self.unpacked_mb * MB:
            raise TooLargeError(
                f"Unpacked, the data is {size / MB:,.0f} MB or more; the limit is "
                f"{self.unpacked_mb:,} MB."
            )
        self.announce(size)


def needs_memory(what: str) -> NotStreamableError:
    return NotStreamableError(f"{what} needs the whole table in memory, so it cannot be streamed.")


def refuse_too_wide_to_stream(columns: int) -> None:
    if columns > STREAM_COLUMNS:
        raise NotStreamableError(
            f"The table has {columns:,} columns; the limit for streaming and clusters is "
            f"{STREAM_COLUMNS:,}. Choose fewer columns, or fit it in memory."
        )
