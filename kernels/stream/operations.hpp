#pragma once

// The arithmetic of the eight kernels, for scalars and vectors, on every device.
// Constant: ELEMENT. Integers are unsigned here, which gives the same bits without overflow.

#include "stream/arguments.hpp"

using T = ELEMENT;
/// Reductions of floats give a double. Integers wrap, at 32 bits or at their own width if wider.
using Sum = Select<is_floating<T>, f64, Select<(sizeof(T) < 4), u32, T>>;

enum class Operation : u8 { copy, scale, add, triad, nstream, write, dot, read };

template <Operation op>
constexpr bool reads_a = op == Operation::nstream;

template <Operation op>
constexpr bool reads_b = op != Operation::write;

template <Operation op>
constexpr bool reads_c = op == Operation::add || op == Operation::triad ||
                         op == Operation::nstream || op == Operation::dot;

template <Operation op>
constexpr bool reduces = op == Operation::dot || op == Operation::read;

/// Returns the new a or, for a reduction, one term. Arguments that `op` does not read may hold
/// anything.
template <Operation op, class V>
DEVICE V apply(const V& a, const V& b, const V& c) {
  constexpr T scalar = stream_scalar;
  if constexpr (op == Operation::scale) {
    return static_cast<V>(scalar * b);
  } else if constexpr (op == Operation::add) {
    return static_cast<V>(b + c);
  } else if constexpr (op == Operation::triad) {
    return static_cast<V>(b + (scalar * c));
  } else if constexpr (op == Operation::nstream) {
    return static_cast<V>(a + (b + (scalar * c)));
  } else if constexpr (op == Operation::write) {
    return static_cast<V>(V{} + scalar);
  } else if constexpr (op == Operation::dot) {
    return static_cast<V>(b * c);
  } else {
    return b;
  }
}

/// The type that a reduction's terms are formed and first added in.
using Term = Select<is_floating<T>, T, Sum>;

/// Applies `op` at one index, for plain loops and for the tails of vector loops.
template <Operation op, class Result = Select<reduces<op>, Term, T>>
DEVICE Result apply_at(const T* a, const T* b, const T* c, u64 i) {
  return apply<op, Result>(reads_a<op> ? a[i] : T{}, reads_b<op> ? b[i] : T{},
                           reads_c<op> ? c[i] : T{});
}

/// Expands `define(name)` for every kernel.
#define FOR_EACH_OPERATION(define)                                                                 \
  define(copy) define(scale) define(add) define(triad) define(nstream) define(write) define(dot)   \
      define(read)
