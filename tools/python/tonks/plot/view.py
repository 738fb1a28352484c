"""The user's choice of the time, the slices and the scales."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from tonks.plot.picture import Limits, Map, Panel
from tonks.reader import Item, ReadError, Series


@dataclass(frozen=True)
class View:
    time: float | None = None  # None selects the last file
    slices: dict[str, float] = field(default_factory=dict)  # by axis, in m
    ranges: dict[str, Limits] = field(default_factory=dict)  # by array
    logarithmic: tuple[str, ...] = ()  # arrays

    def file_of(self, series: Series[Item]) -> Item:
        return series[-1] if self.time is None else series.at(self.time)

    def scaled(self, panel: Panel, array: str) -> Panel:
        panel = replace(panel, limits=self.ranges.get(array, panel.limits))
        if array not in self.logarithmic:
            return panel
        if array in self.ranges and self.ranges[array][0] <= 0:
            raise ReadError(f"the range of '{array}' must start above 0, because its scale is logarithmic.")
        return replace(panel, scale="logarithmic") if isinstance(panel, Map) else replace(panel, logarithmic=True)
