"""Two cold electron beams stream through fixed ions, in 1D. For WarpX, import picmi from pywarpx.

Each beam has the plasma frequency ωb. The box holds the fastest mode, k·v = (√3/2)·ωb, which grows at the rate ωb/2.
"""

import math

from tonks import picmi

constants = picmi.constants
beam_density = 1e15  # m^-3
speed = 1e6  # m/s
omega = math.sqrt(beam_density * constants.q_e**2 / (constants.ep0 * constants.m_e))
wave_number = math.sqrt(3) / 2 * omega / speed

grid = picmi.Cartesian1DGrid(
    number_of_cells=[128], lower_bound=[0], upper_bound=[2 * math.pi / wave_number],
    lower_boundary_conditions=["periodic"], upper_boundary_conditions=["periodic"])
simulation = picmi.Simulation(
    solver=picmi.ElectrostaticSolver(grid=grid), time_step_size=0.05 / omega, max_steps=400,
    particle_shape="quadratic", warpx_use_filter=False, warpx_field_gathering_algo="momentum-conserving", verbose=0)
layout = picmi.GriddedLayout(n_macroparticle_per_cell=[16], grid=grid)

for name, velocity in ("forward", speed), ("backward", -speed):
    beam = picmi.AnalyticDistribution(
        density_expression="n0 * (1 + 1e-5 * cos(k * z))", n0=beam_density, k=wave_number,
        directed_velocity=[0, 0, velocity])
    simulation.add_species(picmi.Species(particle_type="electron", name=name, initial_distribution=beam), layout)

ions = picmi.Species(particle_type="proton", name="ions", warpx_do_not_push=True,
                     initial_distribution=picmi.UniformDistribution(density=2 * beam_density))
simulation.add_species(ions, layout)

simulation.add_diagnostic(picmi.FieldDiagnostic(
    grid=grid, period=20, data_list=["E"], name="two_stream", write_dir="diags",
    warpx_format="openpmd", warpx_openpmd_backend="h5"))
simulation.step()
