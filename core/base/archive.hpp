// An Archive saves or restores the state of a run. Each part of the run lists its state once, in a function
// `serialize`, which serves both directions. The names and layouts of the arrays define the checkpoint
// format.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// A change of any name or layout needs a new version, code that reads the older versions, and a stored
/// checkpoint in tests/fixtures/. Format 1 identifies the counters of collisions and surfaces by position.
/// Format 2 identifies them by name.
inline constexpr i64 kCheckpointVersion = 2;

enum class Element { text, bits32, bits64, real32, real64 };

constexpr int bytes_of(Element element) {
  return element == Element::text ? 1 : element == Element::bits32 || element == Element::real32 ? 4 : 8;
}

class Archive {
 public:
  virtual ~Archive() = default;

  [[nodiscard]] virtual bool restores() const = 0;
  /// The format of the checkpoint.
  [[nodiscard]] i64 version() {
    i64 found = kCheckpointVersion;
    if (restores()) serialize("format_version", found);
    return found;
  }
  /// Creates an array (when saving) or finds it (when restoring). Returns the length of the array, which may
  /// differ from `count` when restoring. Returns nothing if the checkpoint lacks the array.
  virtual std::optional<i64> open(const std::string& name, Element element, i64 count) = 0;
  /// Writes or reads a part of the array that was opened last.
  virtual void transfer(i64 first, i64 count, void* data) = 0;

  /// Opens an array whose length is known. The array may be missing if `needed` is false.
  bool open_exactly(const std::string& name, Element element, i64 count, bool needed = true) {
    if (count == 0) return false;
    const std::optional<i64> found = open(name, element, count);
    if (found != count && (needed || found))
      throw std::runtime_error("the checkpoint's array '" + name + "' does not fit the deck");
    return found.has_value();
  }

  /// The element type for a double, or for any other type that consists of 64-bit words.
  template <class T>
  static constexpr Element kElement = std::is_same_v<T, double> ? Element::real64 : Element::bits64;

  template <class T>
  bool serialize(const std::string& name, T* values, i64 count, bool needed = true) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 8 == 0);
    const i64 words = count * i64{sizeof(T) / 8};
    if (!open_exactly(name, kElement<T>, words, needed)) return false;
    transfer(0, words, values);
    return true;
  }

  template <class T>
  bool serialize(const std::string& name, T& value, bool needed = true) {
    return serialize(name, &value, 1, needed);
  }

  /// For a string or a vector of 64-bit integers, of any length. A missing list is restored as empty.
  template <class List>
  void serialize_list(const std::string& name, List& list) {
    list.resize(
        open(name, sizeof(list[0]) == 1 ? Element::text : Element::bits64, std::ssize(list)).value_or(0));
    if (!list.empty()) transfer(0, std::ssize(list), list.data());
  }
};

}  // namespace tonks
