// A run's state passes through an Archive. Each part of the run lists its state once, in a function
// `serialize`, which serves both to save and to restore it. The names and layouts are the checkpoint's
// format.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "core/base/portable.hpp"

namespace tonks {

/// A change of any name or layout needs a new version, code that reads the older ones, and a stored
/// checkpoint in tests/fixtures/. Format 1 has the counters of collisions and surfaces by position, and
/// format 2 by name.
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
  /// Makes an array, or finds it. Returns its length, which may differ from `count` in a restore, or nothing
  /// if the checkpoint lacks it.
  virtual std::optional<i64> open(const std::string& name, Element element, i64 count) = 0;
  /// Writes or reads a part of the array that was opened last.
  virtual void pass(i64 first, i64 count, void* data) = 0;

  /// Opens an array whose length is known. One that is not `needed` may be missing.
  bool open_exactly(const std::string& name, Element element, i64 count, bool needed = true) {
    if (count == 0) return false;
    const std::optional<i64> found = open(name, element, count);
    if (found != count && (needed || found))
      throw std::runtime_error("the checkpoint's array '" + name + "' does not fit the deck");
    return found.has_value();
  }

  /// For doubles, and for anything else that is made of 64-bit words.
  template <class T>
  static constexpr Element kElement = std::is_same_v<T, double> ? Element::real64 : Element::bits64;

  template <class T>
  bool serialize(const std::string& name, T* values, i64 count, bool needed = true) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 8 == 0);
    const i64 words = count * i64{sizeof(T) / 8};
    if (!open_exactly(name, kElement<T>, words, needed)) return false;
    pass(0, words, values);
    return true;
  }

  template <class T>
  bool serialize(const std::string& name, T& value, bool needed = true) {
    return serialize(name, &value, 1, needed);
  }

  /// For a text, or a vector of 64-bit integers, of any length. One that is missing is restored as empty.
  template <class List>
  void serialize_list(const std::string& name, List& list) {
    list.resize(
        open(name, sizeof(list[0]) == 1 ? Element::text : Element::bits64, std::ssize(list)).value_or(0));
    if (!list.empty()) pass(0, std::ssize(list), list.data());
  }
};

}  // namespace tonks
