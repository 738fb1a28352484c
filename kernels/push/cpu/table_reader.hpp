// The CPU mover's lookup of an external field, for a batch of particles. It gives the bits of FieldTable::at.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/push/cpu/lanes.hpp"
#include "kernels/push/dynamics.hpp"

namespace tonks::cpu {

/// The three components of a field at each particle of a batch.
template <class Real>
using BatchVectors = std::array<Batch<Real>, 3>;

/// `Axes` is the number of axes along which the field varies. Along the other axes, the weights are 1 and 0.
template <class Real, int Axes>
class TableReader {
  using V = Variant<Real, Axes, 1>;
  using Word = typename V::Word;

 public:
  void operator()(const FieldTable* table, std::array<const Word*, 3> positions, int count,
                  BatchVectors<Real>* found) {
    Index3 parts{};
    Index3 strides{};
    for (int axis = 0, used = 0; axis < 3; ++axis) {
      if (table->parts[axis] == 0) continue;
      parts[used] = table->parts[axis];
      strides[used] = 3 * table->strides[axis];
      positions[used++] = positions[axis];
    }
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const CellPosition<V> place =
          locate<V>(make_vec<Axes>([&](int axis) { return positions[axis][i]; }), parts, parts);
      const Weights<V> weights(place.fraction);
      u32 first = 0;
      TONKS_UNROLL
      for (int axis = 0; axis < Axes; ++axis) {
        first += static_cast<u32>(place.cell[axis]) * strides[axis];
        weights_[2 * axis][i] = weights(axis, 0);
        weights_[2 * axis + 1][i] = weights(axis, 1);
      }
      first_[i] = first;
    }
    const auto* values = static_cast<const Real*>(table->values);
    if constexpr (Axes < 3) {
      const auto components = static_cast<unsigned>(table->components);
      if (std::has_single_bit(components))
        return read_component(values, strides[1], std::countr_zero(components), count, *found);
    }
    read_vectors(values, strides, count, found);
  }

 private:
  /// Four numbers in a row hold one component of two neighbouring points. So the scalar loop only copies, and
  /// the arithmetic is vectorised.
  void read_component(const Real* values, i64 row_stride, int component, int count,
                      BatchVectors<Real>& found) {
    constexpr int kRow = 4 * kBatch;
    for_noted<4>(first_, count, [&](i64 i, i64 first) {
      TONKS_UNROLL
      for (int row = 0; row < Axes; ++row)
        std::memcpy(&interleaved_[row * kRow + 4 * i], values + component + row * row_stride + first,
                    4 * sizeof(Real));
    });
    for (Batch<Real>& column : found) column.fill(0);
    Batch<Real>& own = found[component];
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      own[i] = interpolate<V>([&](int axis, int j) { return weights_[2 * axis + j][i]; },
                              [](int axis, int j) { return j * (axis == 0 ? 3 : kRow); },
                              [&](int at) { return interleaved_[at]; }, 4 * i);
    }
  }

  void read_vectors(const Real* values, const Index3& strides, int count, BatchVectors<Real>* found) {
    // A point is read as four numbers, so that it fills one register.
    using Vector = Lanes<Real, 3>;
    const auto read = [](const Real* point) {
      Vector value;
      std::memcpy(&value.lane, point, sizeof value);
      return value;
    };
    const auto offset = [strides](int axis, int j) { return i64{j} * strides[axis]; };
    TONKS_NO_UNROLL
    for (i64 i = 0; i < count; ++i) {
      const Vector value = interpolate<V>([&](int axis, int j) { return weights_[2 * axis + j][i]; }, offset,
                                          read, values + scalar(first_[i]));
      std::memcpy(&interleaved_[4 * i], &value.lane, sizeof value);
    }
    TONKS_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      TONKS_UNROLL
      for (int axis = 0; axis < 3; ++axis) (*found)[axis][i] = interleaved_[4 * i + axis];
    }
  }

  alignas(64) Batch<u32> first_;
  alignas(64) std::array<Batch<Real>, 2 * Axes> weights_;
  alignas(64) std::array<Real, 8 * kBatch + 4> interleaved_;
};

/// `Isa` is one of the structs in instruction_sets.hpp.
template <class Real, class Isa>
void read_table(const FieldTable& table, const std::array<const Fraction<Real>*, 3>& positions, int count,
                BatchVectors<Real>& found) {
  const auto axes = std::ranges::count_if(table.parts, [](int parts) { return parts > 0; });
  if (axes == 1) {
    TableReader<Real, 1> reader;
    Isa::call(reader, &table, positions, count, &found);
  } else if (axes == 2) {
    TableReader<Real, 2> reader;
    Isa::call(reader, &table, positions, count, &found);
  } else {
    TableReader<Real, 3> reader;
    Isa::call(reader, &table, positions, count, &found);
  }
}

}  // namespace tonks::cpu
