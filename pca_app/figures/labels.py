"""Where each label goes. All is in pixels, with y upwards.

A label overlaps no other, and lies on no arrow and no named mark. It stands beside its mark if no
other mark is as near, and else has a leader line. One for which there is no such place is left out.
"""

from dataclasses import dataclass

import numpy as np

from pca_app.figures.names import width_of
from pca_core import Floats, Ints, Mask

FONT_SIZE, _HEIGHT = 11, 14
# From the centre of a mark to its label, which may go far if it must.
_BESIDE, _AWAY = 6, (16, 26, 38, 52, 70, 90, 115)
_ANGLES = np.arange(24) * np.pi / 12
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_OFFSETS = np.vstack([distance * _DIRECTIONS for distance in (_BESIDE, *_AWAY)]).round()
# Which way the text runs from the end of its leader: -1 before it, 0 centred on it, 1 after it.
_SIDES = np.tile(np.sign(_DIRECTIONS) * (np.abs(_DIRECTIONS) > 0.3), (1 + len(_AWAY), 1))
_DISTANCES = np.linalg.norm(_OFFSETS, axis=1)
# A mark's radius, and by how much any other must be further from a label that has no leader.
_CLEARANCE = 4
# What each flaw is worth in pixels of leader.
_A_LEADER, _A_COVERED_MARK, _A_CROSSING, _ON_A_LINE, _POINTING_INWARDS = 10, 30, 45, 14, 12
# Among more marks than these, each that is covered matters less.
_FEW_MARKS = 150
# Further attempts seldom place more.
_ATTEMPTS = 6


@dataclass(frozen=True, eq=False)
class Label:
    mark: int
    text: str
    offset: Floats
    side: Floats
    box: Floats
    """Left, bottom, right and top."""
    leader: Floats | None
    """From the mark to the box."""


@dataclass(frozen=True, eq=False)
class Scene:
    """What is drawn already. A segment is a row of x and y at one end, and x and y at the other."""

    size: Floats
    marks: Floats
    arrows: Floats
    lines: Floats
    """Segments of outlines and limits, which a label avoids if that is easy."""


def place(scene: Scene, texts: dict[int, str]) -> list[Label]:
    """Labels for the marks at these positions, the most wanted first."""
    named, order, best = np.array(list(texts), np.intp), list(texts), list[Label]()
    options = {mark: _Options.of(mark, text, scene, named) for mark, text in texts.items()}
    for _ in range(_ATTEMPTS):
        placed: dict[int, Label] = {}
        for mark in order * 2:  # in its second turn, each can make way for those that came after it
            placed.pop(mark, None)
            if label := options[mark].best(list(placed.values())):
                placed[mark] = label
        best = max(best, list(placed.values()), key=len)
        if len(best) == len(texts):
            break
        order.sort(key=lambda mark: mark in placed)  # those that were walled in go first
    return best


@dataclass(frozen=True, eq=False)
class _Options:
    """The places that one label could have if there were no others."""

    mark: int
    text: str
    places: Ints
    boxes: Floats
    leaders: Floats
    costs: Floats

    @classmethod
    def of(cls, mark: int, text: str, scene: Scene, named: Ints) -> _Options:
        marks, arrows = scene.marks, scene.arrows
        half = np.array([width_of(text, FONT_SIZE) + 2, _HEIGHT]) / 2
        ends = marks[mark] + _OFFSETS
        boxes = np.hstack([ends + (_SIDES - 1) * half, ends + (_SIDES + 1) * half])
        inside = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= scene.size).all(axis=1)
        places = np.flatnonzero(inside & ~_crossed(boxes, arrows).any(axis=1))
        gaps = _gaps(boxes[places], marks)
        own = gaps[:, mark].copy()
        gaps[:, mark] = np.inf
        beside = places < len(_ANGLES)
        usable = (gaps[:, named] >= _CLEARANCE).all(axis=1) & (
            ~beside | (gaps.min(axis=1) > own + _CLEARANCE)
        )
        outwards = (
            marks[mark] - marks.mean(axis=0) if len(arrows) == 0 else marks[mark] - arrows[0, :2]
        )
        along = _OFFSETS[places] @ outwards / _DISTANCES[places] / (np.linalg.norm(outwards) or 1)
        leaders = np.hstack([np.broadcast_to(marks[mark], ends.shape), ends])[places]
        costs = (
            _DISTANCES[places]
            + _A_LEADER * ~beside
            + _A_COVERED_MARK * min(1, _FEW_MARKS / len(marks)) * (gaps < _CLEARANCE).sum(axis=1)
            + _ON_A_LINE * _crossed(boxes[places], scene.lines).any(axis=1)
            + _A_CROSSING / 3 * _meeting(leaders, arrows).sum(axis=1)
            + _POINTING_INWARDS * (1 - along) / 2
        )
        return cls(
            mark, text, places[usable], boxes[places[usable]], leaders[usable], costs[usable]
        )

    def best(self, others: list[Label]) -> Label | None:
        boxes = np.array([label.box for label in others]).reshape(-1, 4)
        leaders = np.array([o.leader for o in others if o.leader is not None]).reshape(-1, 4)
        overlap = (self.boxes[:, None, :2] < boxes[:, 2:]) & (
            boxes[:, :2] < self.boxes[:, None, 2:]
        )
        free = ~(
            np.asarray(overlap.all(axis=2)).any(axis=1)
            | _crossed(self.boxes, leaders).any(axis=1)
            | _crossed(boxes, self.leaders).any(axis=0)
        )
        if not free.any():
            return None
        costs = self.costs + _A_CROSSING * _meeting(self.leaders, leaders).sum(axis=1)
        at = np.where(free, costs, np.inf).argmin()
        chosen = self.places[at]
        leader = self.leaders[at] if chosen >= len(_ANGLES) else None
        return Label(self.mark, self.text, _OFFSETS[chosen], _SIDES[chosen], self.boxes[at], leader)


def _gaps(boxes: Floats, points: Floats) -> Floats:
    """From each box to each point."""
    across, up = (
        np.maximum(boxes[:, i, None] - points[:, i], points[:, i] - boxes[:, i + 2, None]).clip(0)
        for i in (0, 1)
    )
    return np.asarray(np.sqrt(across**2 + up**2))


def _crossed(boxes: Floats, segments: Floats) -> Mask:
    """For each box and segment: whether some stretch of it is between both pairs of sides."""
    start, step = segments[:, :2], segments[:, 2:] - segments[:, :2]
    step = np.where(step == 0, 1e-9, step)
    low, high = (boxes[:, None, :2] - start) / step, (boxes[:, None, 2:] - start) / step
    enters, leaves = np.minimum(low, high).max(axis=2), np.maximum(low, high).min(axis=2)
    return np.asarray(enters.clip(0) < leaves.clip(max=1))


def _meeting(these: Floats, those: Floats) -> Mask:
    """For each pair of segments: whether each has the other's ends on its two sides."""

    def parts(lines: Floats, segments: Floats) -> Mask:
        x, y = (lines[:, 2:] - lines[:, :2]).T[:, :, None]
        first, second = (
            x * (end[:, 1] - lines[:, 1, None]) - y * (end[:, 0] - lines[:, 0, None])
            for end in (segments[:, :2], segments[:, 2:])
        )
        return np.asarray(first * second < -1e-6)

    return parts(these, those) & parts(those, these).T
