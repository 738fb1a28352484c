#pragma once

#include <stdexcept>

namespace tonks {

/// A bad deck or command line, found before anything ran. Any other exception is a failed run.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tonks
