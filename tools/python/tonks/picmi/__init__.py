"""The electrostatic part of the PICMI standard. docs/picmi.md describes it."""

from typing import NoReturn

try:
    import periodictable  # noqa: F401
    import picmistandard
    import tomli_w  # noqa: F401
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(f"tonks.picmi needs the package {missing.name}. Run: "
                              "pip install 'picmistandard==0.34.*' periodictable tomli-w", name=missing.name) from None

# From 0.35 on, the classes of the standard are pydantic models, which are extended in another way.
if not picmistandard.__version__.startswith("0.34."):
    raise ImportError(f"tonks.picmi needs picmistandard 0.34, but this is {picmistandard.__version__}. Run: "
                      "pip install 'picmistandard==0.34.*'")

from tonks.picmi import constants
from tonks.picmi.arguments import PicmiError
from tonks.picmi.classes import (
    AnalyticAppliedField, AnalyticDistribution, AnalyticFluxDistribution, Cartesian1DGrid, Cartesian2DGrid,
    Cartesian3DGrid, ConstantAppliedField, CoulombCollisions, CylindricalGrid, ElectrostaticFieldDiagnostic,
    ElectrostaticSolver, EmbeddedBoundary, FieldDiagnostic, GaussianBunchDistribution, GriddedLayout, MCCCollisions,
    MultiSpecies, ParticleDiagnostic, ParticleListDistribution, PseudoRandomLayout, Species, UniformDistribution,
    UniformFluxDistribution)
from tonks.picmi.simulation import Simulation

__all__ = [
    "AnalyticAppliedField", "AnalyticDistribution", "AnalyticFluxDistribution", "Cartesian1DGrid", "Cartesian2DGrid",
    "Cartesian3DGrid", "ConstantAppliedField", "CoulombCollisions", "CylindricalGrid", "ElectrostaticFieldDiagnostic",
    "ElectrostaticSolver", "EmbeddedBoundary", "FieldDiagnostic", "GaussianBunchDistribution", "GriddedLayout",
    "MCCCollisions", "MultiSpecies", "ParticleDiagnostic", "ParticleListDistribution", "PicmiError",
    "PseudoRandomLayout", "Simulation", "Species", "UniformDistribution", "UniformFluxDistribution", "codename",
    "constants"]

codename = "tonks"


def __getattr__(name: str) -> NoReturn:
    raise AttributeError(f"Tonks cannot honour picmi.{name}. tonks.picmi has only {', '.join(__all__)}.")
