#pragma once

#include <stdexcept>

namespace tonks {

/// A value that cannot be read. The message says why. It is empty if the cause has been reported elsewhere.
class ValueError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tonks
