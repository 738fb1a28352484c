#pragma once

#include <filesystem>
#include <optional>

#include "io/data/particle_file.hpp"

namespace tonks {

struct OpenPmdChoice {
  std::optional<i64> iteration{};
  std::string species{};  ///< by default, the only species, or the one with the name of the deck's species
};

/// Reads the particles of an openPMD file, also in the form of its extension BeamPhysics. Their charge and
/// their mass must be those of `species`. Throws a runtime_error.
ParticleFile read_openpmd_particles(const std::filesystem::path& file, const OpenPmdChoice& choice,
                                    const Problem& problem, const Species& species);

}  // namespace tonks
