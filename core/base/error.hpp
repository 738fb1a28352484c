#pragma once

#include <cstring>
#include <new>
#include <stdexcept>

namespace tonks {

/// An error in the deck or the command line, found before the run starts. Any other exception means that the
/// run has failed.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// All errors of a deck, below one line that counts them.
class DeckErrors : public UsageError {
 public:
  using UsageError::UsageError;

  /// The message from the end of its first line on.
  [[nodiscard]] const char* list() const { return std::strchr(what(), '\n'); }
};

/// A failure of a run that all ranks find at the same point, because they compute the same values.
class SharedFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline const char* message_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "the host is out of memory" : error.what();
}

inline bool is_usage(const std::exception& error) {
  return dynamic_cast<const UsageError*>(&error) != nullptr;
}

}  // namespace tonks
