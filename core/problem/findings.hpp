#pragma once

#include <initializer_list>
#include <string>
#include <vector>

namespace tonks {

/// An error or a warning about a Problem. It names the key that the user should change, such as "time.step".
struct Finding {
  bool is_error;
  std::string key;
  std::string message;

  [[nodiscard]] std::string text() const { return key + ": " + message; }
};

/// Collects findings, so that the user sees all errors at once. A key with an error is invalid. A check must
/// skip the values of invalid keys, so that one mistake gives only one error.
class Findings {
 public:
  void error(const std::string& key, const std::string& message);
  void warn(const std::string& key, const std::string& message);
  /// Reports an error if the condition is false and the key is still valid.
  void require(bool condition, const std::string& key, const std::string& message);
  /// For a key whose error is reported elsewhere.
  void mark_invalid(const std::string& key) { invalid_.push_back(key); }

  /// Whether there is no error at the key, at a table that contains the key, or at any key inside it.
  [[nodiscard]] bool is_valid(const std::string& key) const;
  [[nodiscard]] bool are_valid(std::initializer_list<std::string> keys) const;
  [[nodiscard]] bool has_errors() const { return !invalid_.empty(); }
  [[nodiscard]] const std::vector<Finding>& all() const { return all_; }

  /// Throws a UsageError that lists the errors, if there are any.
  void raise_errors() const;

 private:
  std::vector<Finding> all_;
  std::vector<std::string> invalid_;
};

/// Whether `key` is `table`, or lies inside it.
bool is_within(const std::string& key, const std::string& table);

}  // namespace tonks
