#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/problem/problem.hpp"

namespace tonks {

/// The label and the text of each evolving gas, set of collisions, reaction and set of Coulomb collisions.
std::vector<std::pair<std::string, std::string>> describe_collisions(const Problem& problem);

}  // namespace tonks
