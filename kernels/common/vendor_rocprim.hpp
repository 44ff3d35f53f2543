#pragma once

#include <iostream> // rocPRIM 5 uses it without including it

#include <rocprim/rocprim.hpp>

namespace vendor {

using Stream = hipStream_t;

inline const char* describe(hipError_t error) {
  return error == hipSuccess ? nullptr : hipGetErrorString(error);
}

/// Gives a function the members of a zip iterator's tuple.
template <class Function>
struct Unzipped {
  Function function;

  template <class... Values>
  __host__ __device__ auto operator()(const rocprim::tuple<Values...>& values) const {
    if constexpr (sizeof...(Values) == 2) {
      return function(rocprim::get<0>(values), rocprim::get<1>(values));
    } else {
      return function(rocprim::get<0>(values), rocprim::get<1>(values), rocprim::get<2>(values));
    }
  }
};

/// Ignores the index that stands in where there is no input.
template <class Function>
struct Generated {
  Function function;

  __host__ __device__ auto operator()(u64 /*index*/) const { return function(); }
};

/// Calls `use` with one iterator and one unary function for any number of inputs.
template <class Use, class Function, class... Inputs>
const char* as_unary(Use use, Function function, Inputs... inputs) {
  if constexpr (sizeof...(inputs) == 0) {
    return describe(use(rocprim::counting_iterator<u64>(0), Generated<Function>{function}));
  } else if constexpr (sizeof...(inputs) == 1) {
    return describe(use(inputs..., function));
  } else {
    return describe(use(rocprim::make_zip_iterator(rocprim::make_tuple(inputs...)),
                        Unzipped<Function>{function}));
  }
}

/// Computes output[i] = function(inputs[i]...).
template <class T, class Function, class... Inputs>
const char* transform(T* output, u64 size, Function function, Stream stream, Inputs... inputs) {
  return as_unary(
      [&](auto input, auto unary) {
        return rocprim::transform(input, output, size, unary, stream);
      },
      function, inputs...);
}

/// Sets *total to the sum of function(inputs[i]...).
template <class Sum, class Function, class... Inputs>
const char* sum(Sum* total, u64 size, Function function, Scratch scratch, Stream stream,
                Inputs... inputs) {
  size_t bytes = scratch.bytes;
  return as_unary(
      [&](auto input, auto term) {
        return rocprim::reduce(scratch.data, bytes, rocprim::make_transform_iterator(input, term),
                               total, Sum{}, size, rocprim::plus<Sum>{}, stream);
      },
      function, inputs...);
}

} // namespace vendor
