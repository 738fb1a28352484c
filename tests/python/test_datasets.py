"""Results as xarray data sets."""

import numpy as np
import pytest

from tonks import ReadError, Run


def test_fields_have_their_coordinates_and_units(run):
    walls = [f"boundary.{side}={{field='conductor', potential='(r^2 - 2 * z^2) * (1 + t)'}}"
             for side in ("r_high", "z_low", "z_high")]
    fields = Run(run("manufactured_round", "grid.cells=[3, 5]", "species={}", "time={step=1, steps=2}",
                     "output={fields.every=1}", *walls)).fields.to_xarray()
    assert fields.E.dims == ("time", "r", "z", "component") and fields.time.values.tolist() == [0, 1, 2]
    assert abs(fields.potential - (fields.r**2 - 2 * fields.z**2) * (1 + fields.time)).max() < 1e-4
    inner = fields.isel(r=slice(-1), z=slice(1, -1))
    assert abs(inner.E.sel(component="z") - 4 * inner.z * (1 + inner.time)).max() < 1e-4
    assert [fields[name].units for name in ("potential", "E", "charge_density", "r", "time")] == [
        "V", "V/m", "C/m³", "m", "s"]


def test_tables_histograms_and_particles_have_the_units_of_their_geometry(run):
    results = Run(run("two_stream", "time.steps=4", "output.particles={}", "output.tracks.count=2",
                      "output.histograms.v={species='right', axes='vx'}"))
    history, bins = results.history.to_xarray(), results.histograms["phase_space"].to_xarray()
    assert history.field_energy.dims == ("time",) and history.field_energy.units == "J/m²"
    assert (history.right_count.units, history.right_momentum_x.units) == ("1", "N·s/m²")
    assert (bins.vx.units, bins.particles.units) == ("m/s", "1/m²")
    assert bins.particles.isel(time=0).sum() == pytest.approx(2 * history.right_number[0].item())
    assert results.histograms["v"][-1].to_xarray().distribution.units == "s/m"
    assert results.tracks["right"].to_xarray().vx.units == "m/s"
    particles = results.particles["right"][0].to_xarray()
    assert np.all(particles.velocity.sel(component="x") > 0) and particles.position.units == "m"
    with pytest.raises(TypeError, match="cannot be joined"):
        results.particles["right"].to_xarray()
    with pytest.raises(ReadError, match="no such file"):
        Run(run("gyration", "output.fields.enabled=false", name="none")).fields.to_xarray()
