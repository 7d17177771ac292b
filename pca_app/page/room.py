"""How wide the page is in the visitor's browser. Charts with labels are laid out for that."""

from dataclasses import dataclass

from pca_app.page import controls, text

# Below this, columns stand under each other.
_NARROW = 750
# The gap between columns. Widths are told in steps, so that few resizings redraw anything.
_GAP, _STEP = 30, 25
_LEAST, _MOST = 275, 1400


@dataclass(frozen=True)
class Room:
    width: int = 975
    """In pixels. Until the browser has told, that of a 1366-pixel screen."""

    @property
    def narrow(self) -> bool:
        return self.width < _NARROW

    def column(self, share: float) -> int:
        """The width of one of two columns."""
        return self.width if self.narrow else int(share * (self.width - _GAP))


def measured() -> Room:
    said = controls.last_said("room")
    return Room(min(max(said, _LEAST), _MOST)) if isinstance(said, int) else Room()


def measure(room: Room) -> None:
    data = {"width": room.width, "step": _STEP, "narrow": _NARROW}
    controls.script("room", text.asset("room.js"), data, lambda _: None)
