"""Reads an output folder, also while its run goes on. VTK and xarray are imported only when they are needed."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Generic, Iterator, TypeVar
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from tonks.deck import Deck
from tonks.errors import ReadError as ReadError

if TYPE_CHECKING:
    import xarray

Array = NDArray[Any]
Table = dict[str, Array]
Item = TypeVar("Item", "Image", "Particles")

CARTESIAN = ("x", "y", "z")
ROUND = ("r", "theta", "z")


@dataclass
class Image:
    """A field file, a map or a histogram. An array has an index for each axis, and a vector one more."""

    time: float
    coordinates: dict[str, Array]  # by axis: the nodes, or the middles of a histogram's bins
    arrays: dict[str, Array]
    components: tuple[str, ...] = CARTESIAN  # of a vector
    run: Run | None = field(default=None, repr=False, compare=False)

    def __getitem__(self, name: str) -> Array:
        if name not in self.arrays:
            raise KeyError(f"there is no array {name!r}, only {', '.join(self.arrays)}")
        return self.arrays[name]

    def to_xarray(self) -> xarray.Dataset:
        from tonks.datasets import of_image
        return of_image(self)


@dataclass
class Particles:
    """A row of three numbers for each particle. On a round grid, the rows are (r, 0, z) and (vr, vtheta, vz)."""

    time: float
    position: Array
    velocity: Array
    weight: Array | None = None  # the real particles of each; None if the species has equal weights
    run: Run | None = field(default=None, repr=False, compare=False)

    def to_xarray(self) -> xarray.Dataset:
        from tonks.datasets import of_particles
        return of_particles(self)


class Columns(Table):
    """A table of a run. Its `dimension` is "time" if each row has another time, and else "row"."""

    def __init__(self, columns: Table, run: Run, dimension: str) -> None:
        super().__init__(columns)
        self.run, self.dimension = run, dimension

    def to_xarray(self) -> xarray.Dataset:
        from tonks.datasets import of_columns
        return of_columns(self)


def _to_numpy(array: Any) -> Array:
    from vtkmodules.util.numpy_support import vtk_to_numpy
    return np.array(vtk_to_numpy(array))


def _read_vtk(kind: str, file: Path) -> Any:
    from vtkmodules import vtkIOXML
    reader = getattr(vtkIOXML, f"vtkXML{kind}Reader")()
    faults: list[str] = []
    for source in (reader, reader.GetExecutive()):
        source.AddObserver("ErrorEvent", lambda _source, event: faults.append(event))
    reader.SetFileName(os.fsencode(file))
    reader.Update()
    if faults or reader.GetOutput().GetFieldData().GetArray("TimeValue") is None:
        raise ReadError(f"'{file}' is missing or damaged")
    return reader.GetOutput()


def read_image(file: Path, time: float) -> Image:
    data = _read_vtk("ImageData", file)
    names = data.GetFieldData().GetAbstractArray("axes")
    components = CARTESIAN if data.GetFieldData().GetAbstractArray("geometry") is None else ROUND
    if names is None:
        axes = {k: components[k] for k in range(3) if data.GetDimensions()[k] > 1}
    else:
        axes = {k: names.GetValue(k) for k in range(names.GetNumberOfValues())}
    binned = data.GetCellData().GetNumberOfArrays() > 0
    shape = [data.GetDimensions()[k] - binned for k in axes]
    coordinates = {
        axis: data.GetOrigin()[k] + data.GetSpacing()[k] * (np.arange(count) + 0.5 * binned)
        for (k, axis), count in zip(axes.items(), shape)
    }
    holder = data.GetCellData() if binned else data.GetPointData()
    arrays = {}
    for i in range(holder.GetNumberOfArrays()):
        values = _to_numpy(holder.GetArray(i))
        arrays[holder.GetArrayName(i)] = values.reshape(shape + list(values.shape[1:]), order="F").copy()
    return Image(time, coordinates, arrays, components)


def read_particles(file: Path, time: float) -> Particles:
    data = _read_vtk("PolyData", file)
    if data.GetNumberOfPoints() == 0:
        return Particles(time, np.zeros((0, 3)), np.zeros((0, 3)))
    velocity, weight = (data.GetPointData().GetArray(name) for name in ("velocity", "weight"))
    return Particles(time, _to_numpy(data.GetPoints().GetData()), _to_numpy(velocity),
                     None if weight is None else _to_numpy(weight))


def read_table(file: Path) -> Table:
    """The columns of a CSV file of a run's. A last row that is still being written is left out."""
    try:
        with file.open(encoding="utf-8") as lines:
            names = lines.readline().strip().split(",")
            rows = [line for line in lines if line.endswith("\n")]
        values = np.loadtxt(rows, delimiter=",", ndmin=2) if rows else np.zeros((0, len(names)))
    except (OSError, ValueError) as fault:
        raise ReadError(f"cannot read '{file}': {fault}") from None
    if values.shape[1] != len(names) or "time" not in names:
        raise ReadError(f"'{file}' is not as Tonks wrote it")
    return dict(zip(names, values.T))


class Series(Generic[Item]):
    """The files that a .pvd lists, each of which is read when it is asked for."""

    def __init__(self, index: Path, read: Callable[[Path, float], Item], run: Run | None = None) -> None:
        try:
            entries = ElementTree.parse(index).findall(".//DataSet") if index.exists() else []
            self.times: Array = np.array([float(entry.attrib["timestep"]) for entry in entries])
            self.files = [index.parent / entry.attrib["file"] for entry in entries]
        except (OSError, KeyError, ValueError, ElementTree.ParseError) as fault:
            raise ReadError(f"cannot read '{index}': {fault}") from None
        self._read: Callable[[Path, float], Item] = read
        self._run = run

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, number: int) -> Item:
        if self._run:
            self._run._path("")
        item = self._read(self.files[number], float(self.times[number]))
        item.run = self._run
        return item

    def __iter__(self) -> Iterator[Item]:
        return (self[number] for number in range(len(self)))

    def at(self, time: float) -> Item:
        """The file that is nearest to a time."""
        return self[int(np.argmin(np.abs(self.times - time)))]

    def to_xarray(self) -> xarray.Dataset:
        """Reads all files, and joins them along the dimension "time"."""
        from tonks.datasets import of_series
        return of_series([item.to_xarray() for item in self])

    def end_at(self, time: float) -> int:
        """Leaves out the files after a time, and returns their number."""
        count, late = int(np.sum(self.times <= time)), int(np.sum(self.times > time))
        self.times, self.files = self.times[:count], self.files[:count]
        return late


class Run:
    """An output folder. Each part shows the folder as it was when that part was first used.

    If the run `is_final`, it is an error to read a part after another run has written into the folder.
    """

    def __init__(self, folder: str | os.PathLike[str], is_final: bool = False) -> None:
        self.folder = Path(folder)
        try:
            self.record: dict[str, Any] = json.loads((self.folder / "run.json").read_text(encoding="utf-8"))
            self.status: str = self.record["status"]
        except (OSError, ValueError, KeyError, TypeError):
            raise ReadError(f"'{folder}' has no run.json. Name the output folder of a run.") from None
        self._written = (self.folder / "run.json").stat().st_mtime_ns if is_final else None

    def _path(self, name: str) -> Path:
        record = self.folder / "run.json"
        if self._written is not None and record.exists() and record.stat().st_mtime_ns != self._written:
            raise ReadError(f"another run has replaced the results in '{self.folder}'. Give each run its own output.")
        return self.folder / name

    def _group(self, name: str, read: Callable[[Path, float], Item]) -> dict[str, Series[Item]]:
        return {index.stem: Series(index, read, self) for index in sorted(self._path(name).glob("*.pvd"))}

    def _lists(self, name: str) -> dict[str, Columns]:
        """Leaves out the old copies that a resume keeps."""
        return {file.stem: Columns(read_table(file), self, "row") for file in sorted(self._path(name).glob("*.csv"))
                if not re.search(r"_before_\d{6,}$", file.stem)}

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @cached_property
    def history(self) -> Columns:
        return Columns(read_table(self._path("history.csv")), self, "time")

    @cached_property
    def cycles(self) -> Columns:
        """One row for each period. Empty for a run without cycles.csv."""
        file = self._path("cycles.csv")
        return Columns(read_table(file) if file.exists() else {}, self, "time")

    @cached_property
    def deck(self) -> Deck:
        try:
            return Deck(self._path("deck.toml").read_text(encoding="utf-8"))
        except (OSError, ValueError) as fault:
            raise ReadError(f"cannot read '{self.folder / 'deck.toml'}': {fault}") from None

    @cached_property
    def species(self) -> list[str]:
        return [name.removesuffix("_momentum_z") for name in self.history if name.endswith("_momentum_z")]

    @cached_property
    def geometry(self) -> str:
        """The value of grid.geometry."""
        return self.deck.texts.get("grid.geometry", "cartesian").lower()

    @property
    def components(self) -> tuple[str, ...]:
        """The names of the three components of a vector."""
        return CARTESIAN if self.geometry == "cartesian" else ROUND

    @cached_property
    def dimensions(self) -> int:
        cells = self.deck.texts.get("grid.cells")
        if cells is None:
            raise ReadError(f"'{self.folder / 'deck.toml'}' has no grid")
        return re.sub(r'"[^"]*"', "", cells).count(",") + 1 if cells.startswith("[") else 1

    @cached_property
    def modes(self) -> dict[str, Array]:
        """Complex amplitudes against the history's time, by names such as "phi_1_0"."""
        stems = [name[:-3] for name in self.history if re.fullmatch(r"phi(_m?\d+)+_re", name)]
        return {stem: self.history[stem + "_re"] + 1j * self.history[stem + "_im"] for stem in stems}

    @cached_property
    def fields(self) -> Series[Image]:
        return Series(self._path("fields.pvd"), read_image, self)

    @cached_property
    def maps(self) -> dict[str, Series[Image]]:
        return self._group("maps", read_image)

    @cached_property
    def histograms(self) -> dict[str, Series[Image]]:
        return self._group("histograms", read_image)

    @cached_property
    def particles(self) -> dict[str, Series[Particles]]:
        return self._group("particles", read_particles)

    @cached_property
    def tracks(self) -> dict[str, Columns]:
        return self._lists("tracks")

    @cached_property
    def impacts(self) -> dict[str, Columns]:
        return self._lists("impacts")
