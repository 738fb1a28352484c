"""Argon ions drift through neon in oblique E and B, in 2D. For WarpX, import picmi from pywarpx.

The cross section falls as 1/g, so the collision frequency ν is the same at each relative speed g. The scattering is
isotropic. With the reduced mass μ, the mean velocity v then settles where q·(E + v × B) = μ·ν·v.
"""

import numpy as np

from tonks import picmi

constants = picmi.constants
atomic_mass = 1.66053907e-27  # kg
ion_mass, gas_mass = 39.948 * atomic_mass, 20.180 * atomic_mass
gas_density = 1e21  # m^-3
frequency = 1e6  # 1/s

# The energy of the table is the energy in the centre-of-mass frame, in eV. The table reaches far beyond the energies of
# the ions, because WarpX continues its last value to 5 keV when it looks for the largest collision frequency.
energy = np.linspace(0.03, 32, 1000)**2
reduced_mass = ion_mass * gas_mass / (ion_mass + gas_mass)
relative_speed = np.sqrt(2 * energy * constants.q_e / reduced_mass)
np.savetxt("ion_swarm_elastic.txt", np.column_stack([energy, frequency / (gas_density * relative_speed)]))

grid = picmi.Cartesian2DGrid(
    number_of_cells=[8, 8], lower_bound=[0, 0], upper_bound=[0.01, 0.01],
    lower_boundary_conditions=["periodic", "periodic"], upper_boundary_conditions=["periodic", "periodic"])
ions = picmi.Species(
    particle_type="Ar", charge_state=1, name="ions", warpx_do_not_deposit=True,
    initial_distribution=picmi.UniformDistribution(density=1e10, rms_velocity=[250, 250, 250]))
collisions = picmi.MCCCollisions(
    name="ions_in_neon", species=ions, background_density=gas_density, background_temperature=300,
    background_mass=gas_mass, scattering_processes={"elastic": {"cross_section": "ion_swarm_elastic.txt"}})

simulation = picmi.Simulation(
    solver=picmi.ElectrostaticSolver(grid=grid), time_step_size=0.02 / frequency, max_steps=4000,
    warpx_collisions=[collisions], warpx_random_seed=1, verbose=0)
simulation.add_species(ions, picmi.PseudoRandomLayout(n_macroparticles_per_cell=64, grid=grid))
simulation.add_applied_field(picmi.ConstantAppliedField(Ex=100, Ey=200, Ez=400, Bx=0.1, By=-0.15, Bz=0.05))
simulation.add_diagnostic(picmi.ParticleDiagnostic(
    period=250, species=[ions], data_list=["position", "momentum", "weighting"], name="ion_swarm", write_dir="diags",
    warpx_format="openpmd", warpx_openpmd_backend="h5"))
simulation.step()
