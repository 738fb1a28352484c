#pragma once

#include <iostream>

#include "core/base/error.hpp"

namespace tonks {

/// Calls `work`, and converts an exception into a message and the exit status that the manual specifies.
template <class Work>
int exit_status_of(const char* program, const Work& work) {
  try {
    const int status = work();
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << program << ": " << message_of(error) << '\n';
    return is_usage(error) ? 2 : 1;
  }
}

}  // namespace tonks
