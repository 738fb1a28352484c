"""For pvpython: prints what ParaView sees in each file of an output folder, as JSON."""

import json
import sys
from pathlib import Path

from paraview import simple

folder = Path(sys.argv[1])
seen = {}
for file in [*folder.rglob("*.pvd"), *folder.glob("tracks/*.vtp")]:
    source = simple.OpenDataFile(str(file))
    times = source.TimestepValues
    times = [times] if isinstance(times, float) else list(times)
    source.UpdatePipeline(max(times, default=0))
    seen[str(file.relative_to(folder))] = {
        "times": times,
        "bounds": source.GetDataInformation().GetBounds(),
        "arrays": {array.Name: array.GetRange() for data in (source.PointData, source.CellData) for array in data},
    }
print(json.dumps(seen))
