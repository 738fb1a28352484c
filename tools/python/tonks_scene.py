"""Builds the scene of an output folder. tonks-view has ParaView's own Python run this."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

from paraview import servermanager, simple

INK = [0.1, 0.1, 0.1]
COLOURS = [[0.85, 0.33, 0.1], [0.1, 0.6, 0.3], [0.5, 0.2, 0.7], [0.2, 0.2, 0.2]]
UNITS = {"energy": "eV", "angle": "deg", "phase": "periods", **dict.fromkeys("vx vy vz vr vtheta".split(), "m/s")}


def open_file(file: Path, name: str) -> Any:
    source = simple.OpenDataFile(str(file))
    simple.RenameSource(name, source)
    source.UpdatePipeline(max(times_of(source), default=0))
    return source


def times_of(source: Any) -> list[float]:
    times = source.TimestepValues
    return [times] if isinstance(times, float) else list(times)


def open_group(folder: Path, group: str, pattern: str = "*.pvd") -> list[Any]:
    files = [file for file in sorted((folder / group).glob(pattern)) if has_data(file)]
    return [open_file(file, f"{group}/{file.stem}") for file in files]


def has_data(file: Path) -> bool:
    return file.exists() and (file.suffix != ".pvd" or "<DataSet" in file.read_text())


def sizes_of(source: Any) -> list[float]:
    bounds = source.GetDataInformation().GetBounds()
    return [max(high - low, 0.0) for low, high in zip(bounds[::2], bounds[1::2])]


def is_round(source: Any) -> bool:
    return servermanager.Fetch(source).GetFieldData().GetAbstractArray("geometry") is not None


def revolved(source: Any, name: str) -> Any:
    """Three quarters of a turn about z. The open quarter shows the r-z plane."""
    solid = simple.RotationalExtrusion(Input=simple.ExtractSurface(Input=source), Angle=270, Resolution=54)
    simple.RenameSource(name, solid)
    return solid


def axes_of(source: Any) -> list[str]:
    names = servermanager.Fetch(source).GetFieldData().GetAbstractArray("axes")
    if names is None:
        return [axis for axis, size in zip("r_z" if is_round(source) else "xyz", sizes_of(source)) if size > 0]
    return [names.GetValue(i) for i in range(names.GetNumberOfValues())]


def titled(axis: str) -> str:
    return f"{axis} ({UNITS.get(axis, 'm')})"


def space_view(axes: list[str]) -> Any:
    view = simple.CreateView("RenderView")
    view.UseColorPaletteForBackground = 0
    view.Background = [1, 1, 1]
    view.OrientationAxesVisibility = 0
    view.InteractionMode = "3D" if len(axes) == 3 else "2D"
    view.AxesGrid.Visibility = 1
    view.AxesGrid.GridColor = INK
    for letter, axis in zip("XYZ", axes):
        for key, value in (("Title", titled(axis)), ("TitleColor", INK), ("LabelColor", INK)):
            setattr(view.AxesGrid, letter + key, value)
    return view


def colour(shown: Any, view: Any, where: str, array: str, title: str) -> None:
    simple.ColorBy(shown, (where, array), separate=True)
    table = simple.GetColorTransferFunction(array, shown, separate=True)
    table.ApplyPreset("Viridis (matplotlib)", True)
    table.AutomaticRescaleRangeMode = "Clamp and update every timestep"
    shown.SetScalarBarVisibility(view, True)
    bar = simple.GetScalarBar(table, view)
    bar.Title, bar.ComponentTitle, bar.TitleColor, bar.LabelColor = title, "", INK, INK
    bar.AutoOrient, bar.Orientation, bar.WindowLocation, bar.ScalarBarLength = 0, "Horizontal", "Upper Center", 0.6
    bar.TitleFontSize = bar.LabelFontSize = 13


def chart(source: Any, where: str, axis: str, array: str, title: str) -> Any:
    """A 1D image as a graph."""
    view = simple.CreateView("XYChartView")
    view.BottomAxisTitle, view.LeftAxisTitle, view.ShowLegend = titled(axis), title, 0
    shown = simple.Show(simple.CellCenters(Input=source) if where == "CELLS" else
                        simple.ExtractSurface(Input=source), view)
    shown.UseIndexForXAxis, shown.XArrayName, shown.SeriesVisibility = 0, "Points_X", [array]
    return view


def image_view(source: Any, where: str, array: str, title: str, stretched: bool) -> Any:
    axes = axes_of(source)
    if len(axes) == 1:
        return chart(source, where, axes[0], array, title)
    turns = axes == ["r", "z"] and not stretched
    view = space_view(list("xyz") if turns else axes)
    if turns:
        source = revolved(source, "fields, revolved")
    if len(axes) == 3:
        simple.Show(source, view).DiffuseColor = INK  # its outline
        source = simple.Slice(Input=source)
        source.SliceType.Normal = [0, 0, 1]
    shown = simple.Show(source, view)
    shown.Representation, shown.Ambient, shown.Diffuse = "Surface", 1 - 0.4 * turns, 0.4 * turns
    if stretched:
        shown.Scale = view.AxesGrid.DataScale = [1 / size if size > 0 else 1 for size in sizes_of(source)]
    colour(shown, view, where, array, title)
    return view


def add_matter(view: Any, fields: Any, clouds: list[Any], tracks: list[Any]) -> None:
    """Objects, particles and tracks, in the same place as the fields."""
    if fields is not None and "object" in fields.PointData.keys():
        solid = simple.Clip(Input=fields, ClipType="Scalar", Scalars=["POINTS", "object"], Value=0.5, Invert=0)
        simple.RenameSource("objects", solid)
        lift = 1e-3 * max(sizes_of(fields))  # so that the field does not hide the objects
        position = [lift, -lift, lift] if is_round(fields) else [0, 0, lift * (sizes_of(fields)[2] == 0)]
        if is_round(fields):
            solid = revolved(solid, "objects, revolved")
        shown = simple.Show(solid, view)
        simple.ColorBy(shown, ("POINTS", None))
        shown.DiffuseColor = [0.7, 0.7, 0.7]
        shown.Position = position
    for number, source in enumerate(clouds + tracks):
        shown = simple.Show(source, view)
        simple.ColorBy(shown, ("POINTS", None))
        shown.AmbientColor = shown.DiffuseColor = COLOURS[number % len(COLOURS)]
        shown.PointSize = 4 if source.GetDataInformation().GetNumberOfPoints() < 5000 else 1.5
        shown.LineWidth = 2


def build(folder: Path) -> list[Any]:
    fields = open_file(folder / "fields.pvd", "fields") if has_data(folder / "fields.pvd") else None
    clouds, tracks = open_group(folder, "particles"), open_group(folder, "tracks", "*.vtp")
    histograms, maps = open_group(folder, "histograms"), open_group(folder, "maps")
    scene = simple.GetAnimationScene()
    scene.UpdateAnimationUsingDataTimeSteps()
    scene.GoToLast()
    views = []
    if fields is not None:
        views.append(image_view(fields, "POINTS", "potential", "potential (V)", False))
    if fields is not None and len(axes_of(fields)) > 1:
        add_matter(views[0], fields, clouds, tracks)
    elif (clouds or tracks) and fields is None:  # on a line, particles show little
        spread = [sizes_of(source) for source in clouds + tracks]
        views.append(space_view([axis for k, axis in enumerate("xyz") if k < 2 or any(one[k] for one in spread)]))
        add_matter(views[-1], None, clouds, tracks)
    views += [image_view(source, "CELLS", "particles", "particles in a bin", True) for source in histograms[:3]]
    views += [image_view(source, "POINTS", "potential", "potential (V)", True) for source in maps[:1]]
    return views[:4]  # the others are in the pipeline


def arrange(views: list[Any]) -> Any:
    layout = simple.CreateLayout("Tonks")
    cells = [0]
    while len(cells) < len(views):
        cell = cells.pop(0)
        first = (layout.SplitHorizontal if cell == 0 else layout.SplitVertical)(cell, 0.5)
        cells += [first, first + 1]
    for cell, view in zip(cells, views):
        layout.AssignView(cell, view)
    return layout


def aim(view: Any) -> None:
    if view.GetXMLName() != "RenderView":
        return
    view.CameraFocalPoint = [0, 0, 0]
    solid = view.InteractionMode == "3D"
    view.CameraPosition, view.CameraViewUp = ([1, -1.6, 1.2], [0, 0, 1]) if solid else ([0, 0, 1], [0, 1, 0])
    view.Update()
    view.ResetCamera()
    view.GetActiveCamera().Zoom(0.8)


def main() -> None:
    screenshot = os.environ["TONKS_VIEW_SCREENSHOT"]
    for empty in list(simple.GetLayouts().values()):  # the one that ParaView starts with
        simple.RemoveLayout(empty)
    views = build(Path(os.environ["TONKS_VIEW_FOLDER"]).resolve())
    if not views:
        print("tonks-view: the run has no fields, particles, tracks or histograms yet.", file=sys.stderr)
        if screenshot:
            sys.exit(2)
        return
    layout = arrange(views)
    if screenshot:
        layout.SetSize(900 if len(views) == 1 else 1400, 650 if len(views) < 3 else 1000)
    for view in views:
        aim(view)
        simple.Render(view)
    simple.SetActiveView(views[0])
    if screenshot and not simple.SaveScreenshot(screenshot, layout):
        sys.exit(1)


main()
