"""The objects of a script. They only hold arguments, which the translation reads later."""

from __future__ import annotations

from typing import Any

import picmistandard as standard

from tonks.picmi.arguments import PicmiError, Recorded


class Grid(Recorded):
    def __init__(self, *args: Any, **keywords: Any) -> None:
        # The standard drops a value for one side if the list for all sides is given too.
        for name, value in keywords.items():
            side = "lower" if name.endswith("min_particles") else "upper" if name.endswith("max_particles") else None
            whole = f"{side}_boundary_conditions_particles" if name.startswith("bc_") else f"{side}_bound_particles"
            if value is not None and keywords.get(whole) is not None:
                raise PicmiError(f"{type(self).__name__}: Tonks cannot honour '{name}'. Give it or '{whole}'.")
        super().__init__(*args, **keywords)


class Cartesian1DGrid(Grid, standard.PICMI_Cartesian1DGrid):  # type: ignore[misc]
    """A grid along z."""


class Cartesian2DGrid(Grid, standard.PICMI_Cartesian2DGrid):  # type: ignore[misc]
    """A grid along x and z."""


class Cartesian3DGrid(Grid, standard.PICMI_Cartesian3DGrid):  # type: ignore[misc]
    """A grid along x, y and z."""


class CylindricalGrid(Grid, standard.PICMI_CylindricalGrid):  # type: ignore[misc]
    """A grid along r and z, with rotational symmetry."""


class ElectrostaticSolver(Recorded, standard.PICMI_ElectrostaticSolver):  # type: ignore[misc]
    """Solves Poisson's equation on a grid."""


class Species(Recorded, standard.PICMI_Species):  # type: ignore[misc]
    """A kind of particle, with its distribution."""


class MultiSpecies(Recorded, standard.PICMI_MultiSpecies):  # type: ignore[misc]
    """Several species with one distribution."""

    def __init__(self, *args: Any, **keywords: Any) -> None:
        # The standard keeps this class in a global variable, which another code in this process may use too.
        other, standard.PICMI_MultiSpecies.Species_class = standard.PICMI_MultiSpecies.Species_class, Species
        try:
            super().__init__(*args, **keywords)
        finally:
            standard.PICMI_MultiSpecies.Species_class = other
        self._complete = True

    def __setattr__(self, name: str, value: Any) -> None:
        if "_complete" in vars(self):
            raise PicmiError(f"MultiSpecies: Tonks cannot honour a later change of '{name}'. Change a single species.")
        super().__setattr__(name, value)

    def check_nspecies(self, value: Any) -> None:
        super().check_nspecies([value] if isinstance(value, str) else value)

    def get_input_item(self, value: Any, index: int) -> Any:
        return value if isinstance(value, str) else super().get_input_item(value, index)


class UniformDistribution(Recorded, standard.PICMI_UniformDistribution):  # type: ignore[misc]
    """A uniform drifting Maxwellian."""


class AnalyticDistribution(Recorded, standard.PICMI_AnalyticDistribution):  # type: ignore[misc]
    """A drifting Maxwellian whose density, drift and spread are expressions of x, y and z."""


class GaussianBunchDistribution(Recorded, standard.PICMI_GaussianBunchDistribution):  # type: ignore[misc]
    """A bunch that is Gaussian in position and in momentum."""


class ParticleListDistribution(Recorded, standard.PICMI_ParticleListDistribution):  # type: ignore[misc]
    """Single macro-particles."""


class AnalyticFluxDistribution(Recorded, standard.PICMI_AnalyticFluxDistribution):  # type: ignore[misc]
    """Particles that enter through a side of the box. The flux is an expression of x, y, z and t."""


class UniformFluxDistribution(AnalyticFluxDistribution):
    """Particles that enter through a side of the box."""


class GriddedLayout(Recorded, standard.PICMI_GriddedLayout):  # type: ignore[misc]
    """A quiet start."""


class PseudoRandomLayout(Recorded, standard.PICMI_PseudoRandomLayout):  # type: ignore[misc]
    """Random positions and velocities."""


class ConstantAppliedField(Recorded, standard.PICMI_ConstantAppliedField):  # type: ignore[misc]
    """External E and B."""


class AnalyticAppliedField(Recorded, standard.PICMI_AnalyticAppliedField):  # type: ignore[misc]
    """External E and B, as expressions of x, y, z and t."""


class FieldDiagnostic(Recorded, standard.PICMI_FieldDiagnostic):  # type: ignore[misc]
    """Writes field files."""


class ElectrostaticFieldDiagnostic(FieldDiagnostic):
    """Writes field files."""


class ParticleDiagnostic(Recorded, standard.PICMI_ParticleDiagnostic):  # type: ignore[misc]
    """Writes particle files."""


class MCCCollisions(Recorded):
    """Collisions of one species with a background gas. This class is an extension that WarpX defines."""

    def __init__(self, name: str, species: Species, background_density: float | str,
                 background_temperature: float | str, scattering_processes: dict[str, dict[str, Any]],
                 background_mass: float | None = None, **keywords: Any) -> None:
        self.name = name
        self.species = species
        self.background_density = background_density
        self.background_temperature = background_temperature
        self.scattering_processes = scattering_processes
        self.background_mass = background_mass
        self.handle_init(keywords)


class CoulombCollisions(Recorded):
    """Coulomb collisions between two species. This class is an extension that WarpX defines."""

    def __init__(self, name: str, species: list[Species], CoulombLog: float | None = None, **keywords: Any) -> None:
        self.name = name
        self.species = species
        self.CoulombLog = CoulombLog
        self.handle_init(keywords)


class EmbeddedBoundary(Recorded):
    """A conductor that fills the region where the function is positive. This class is an extension of WarpX."""

    def __init__(self, implicit_function: str | None = None, *, potential: float | str | None = None,
                 **keywords: Any) -> None:
        self.implicit_function = implicit_function
        self.potential = potential
        self.handle_init(keywords)
