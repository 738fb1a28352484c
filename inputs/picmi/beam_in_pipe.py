"""An electron beam flies along B through a pipe, in r-z. For WarpX, import picmi from pywarpx.

The beam has the radius a and the charge λ per length. The pipe has the radius b and the potential V. Inside the beam,
the potential is V + λ/(4πε₀)·(1 − r²/a² + 2·ln(b/a)). Outside the beam, it is V + λ/(2πε₀)·ln(b/r).
"""

import math

from tonks import picmi

constants = picmi.constants
beam_radius, pipe_radius, length = 0.004, 0.008, 0.032  # m
current = 1e-3  # A
momentum = 3e7  # γv, in m/s

grid = picmi.CylindricalGrid(
    number_of_cells=[32, 32], lower_bound=[0, 0], upper_bound=[pipe_radius, length], n_azimuthal_modes=1,
    lower_boundary_conditions=["none", "neumann"], upper_boundary_conditions=["dirichlet", "neumann"],
    lower_boundary_conditions_particles=["none", "absorbing"],
    upper_boundary_conditions_particles=["absorbing", "absorbing"], warpx_potential_hi_r=2)
beam = picmi.AnalyticFluxDistribution(
    flux="if(x**2 + y**2 < a**2, j0, 0)", a=beam_radius, j0=current / (constants.q_e * math.pi * beam_radius**2),
    flux_normal_axis="z", surface_flux_position=0, flux_direction=1, directed_velocity=[0, 0, momentum])

simulation = picmi.Simulation(
    solver=picmi.ElectrostaticSolver(grid=grid, required_precision=1e-7), time_step_size=1e-11, max_steps=200,
    warpx_use_filter=False, warpx_random_seed=1, verbose=0)
simulation.add_species(picmi.Species(particle_type="electron", name="beam", initial_distribution=beam),
                       picmi.PseudoRandomLayout(n_macroparticles_per_cell=32, grid=grid))
simulation.add_applied_field(picmi.ConstantAppliedField(Bz=0.05))
simulation.add_diagnostic(picmi.FieldDiagnostic(
    grid=grid, period=200, data_list=["phi", "rho"], name="beam_in_pipe", write_dir="diags",
    warpx_format="openpmd", warpx_openpmd_backend="h5"))
simulation.step()
