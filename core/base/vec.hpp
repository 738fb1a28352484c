// Small vectors. Only `multiply_add` fuses a product with a sum. So a formula rounds in the same way in every
// kernel that uses it.
#pragma once

#include <array>
#include <cmath>
#include <concepts>

#include "core/base/portable.hpp"

namespace tonks {

template <class Real, int N>
struct Vec {
#if defined(__clang__) && defined(__x86_64__)
  // Clang passes two floats as one short vector. Even after inlining, a loop with such a value does not
  // vectorise. The second member makes it pass integers instead.
  union {
    std::array<Real, N> component;
    std::array<char, std::is_same_v<Real, float> ? N * sizeof(Real) : 0> as_bytes;
  };
#else
  std::array<Real, N> component;
#endif

  TONKS_HOST_DEVICE Real& operator[](int i) { return component[i]; }
  TONKS_HOST_DEVICE const Real& operator[](int i) const { return component[i]; }
};

template <class Real>
using Vec3 = Vec<Real, 3>;

/// The vector whose component i is `make(i)`.
template <int N, class Make>
TONKS_HOST_DEVICE auto make_vec(const Make& make) {
  Vec<decltype(make(0)), N> result;
  TONKS_UNROLL
  for (int i = 0; i < N; ++i) result[i] = make(i);
  return result;
}

template <class Real, int N>
TONKS_HOST_DEVICE Vec<Real, N> operator*(Real factor, const Vec<Real, N>& v) {
  return make_vec<N>([&](int i) { return factor * v[i]; });
}

/// The component-wise product.
template <class Real, int N>
TONKS_HOST_DEVICE Vec<Real, N> operator*(const Vec<Real, N>& a, const Vec<Real, N>& b) {
  return make_vec<N>([&](int i) { return a[i] * b[i]; });
}

template <class Real, int N>
TONKS_HOST_DEVICE Vec<Real, N> operator+(const Vec<Real, N>& a, const Vec<Real, N>& b) {
  return make_vec<N>([&](int i) { return a[i] + b[i]; });
}

/// a·b + c with one rounding.
template <std::floating_point Real>
TONKS_HOST_DEVICE Real multiply_add(Real a, Real b, Real c) {
  return std::fma(a, b, c);
}

template <class Real, int N>
TONKS_HOST_DEVICE Vec<Real, N> multiply_add(Real a, const Vec<Real, N>& b, const Vec<Real, N>& c) {
  return make_vec<N>([&](int i) { return multiply_add(a, b[i], c[i]); });
}

template <class Real, int N>
TONKS_HOST_DEVICE Vec<Real, N> multiply_add(const Vec<Real, N>& a, const Vec<Real, N>& b,
                                            const Vec<Real, N>& c) {
  return make_vec<N>([&](int i) { return multiply_add(a[i], b[i], c[i]); });
}

template <class Real>
TONKS_HOST_DEVICE Vec3<Real> cross(const Vec3<Real>& a, const Vec3<Real>& b) {
  return make_vec<3>(
      [&](int i) { return multiply_add(a[(i + 1) % 3], b[(i + 2) % 3], -a[(i + 2) % 3] * b[(i + 1) % 3]); });
}

template <class Real>
TONKS_HOST_DEVICE Real dot(const Vec3<Real>& a, const Vec3<Real>& b) {
  return multiply_add(a[0], b[0], multiply_add(a[1], b[1], a[2] * b[2]));
}

/// Extends a vector with zeros to `Size` components.
template <int Size, class Real, int N>
TONKS_HOST_DEVICE Vec<Real, Size> pad(const Vec<Real, N>& v) {
  Vec<Real, Size> result{};
  TONKS_UNROLL
  for (int i = 0; i < N; ++i) result[i] = v[i];
  return result;
}

template <class Real>
TONKS_HOST_DEVICE Vec3<double> widened(const Vec3<Real>& v) {
  return {{v[0], v[1], v[2]}};
}

}  // namespace tonks
