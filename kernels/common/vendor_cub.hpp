#pragma once

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

// CUB has DeviceTransform from 2.8 on, which came with CUDA 12.9.
#if CUB_VERSION >= 200800
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/zip_function.h>
#else
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/transform.h>
#endif

namespace vendor {

using Stream = cudaStream_t;

inline const char* describe(cudaError_t error) {
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

#if CUB_VERSION >= 200800

/// Computes output[i] = function(inputs[i]...).
template <class T, class Function, class... Inputs>
const char* transform(T* output, u64 size, Function function, Stream stream, Inputs... inputs) {
  return describe(cub::DeviceTransform::Transform(cuda::std::make_tuple(inputs...), output,
                                                  static_cast<i64>(size), function, stream));
}

/// Sets *total to the sum of function(inputs[i]...).
template <class Sum, class Function, class... Inputs>
const char* sum(Sum* total, u64 size, Function function, Scratch scratch, Stream stream,
                Inputs... inputs) {
  size_t bytes = scratch.bytes;
  const auto reduce = [&](auto input, auto term) {
    return describe(cub::DeviceReduce::TransformReduce(scratch.data, bytes, input, total, size,
                                                       cuda::std::plus<>{}, term, Sum{}, stream));
  };
  // CUB loads whole vectors only through a plain pointer.
  if constexpr (sizeof...(inputs) == 1) {
    return reduce(inputs..., function);
  } else {
    return reduce(thrust::make_zip_iterator(inputs...), thrust::make_zip_function(function));
  }
}

#else

/// Gives function(inputs[i]...) for an index i.
template <class Result, class Function, class Input, int count>
struct AtIndex {
  Function function;
  const Input* inputs[count + 1];

  template <class... Values>
  __host__ __device__ Result operator()(i64 index, Values... values) const {
    if constexpr (sizeof...(values) == count) {
      return function(values...);
    } else {
      return (*this)(index, values..., inputs[sizeof...(values)][index]);
    }
  }
};

/// Earlier releases have their transform in Thrust.
template <class T, class Function, class... Inputs>
const char* transform(T* output, u64 size, Function function, Stream stream, Inputs... inputs) {
  const thrust::counting_iterator<i64> first(0);
  try {
    thrust::transform(thrust::cuda::par_nosync.on(stream), first, first + size, output,
                      AtIndex<T, Function, T, sizeof...(inputs)>{function, {inputs...}});
  } catch (const thrust::system_error& error) {
    return describe(static_cast<cudaError_t>(error.code().value()));
  }
  return nullptr;
}

template <class Sum, class Function, class Input, class... Inputs>
const char* sum(Sum* total, u64 size, Function function, Scratch scratch, Stream stream,
                const Input* input, Inputs... inputs) {
  using Term = AtIndex<Sum, Function, Input, 1 + sizeof...(inputs)>;
  const thrust::transform_iterator<Term, thrust::counting_iterator<i64>, Sum, Sum> terms(
      thrust::counting_iterator<i64>(0), Term{function, {input, inputs...}});
  size_t bytes = scratch.bytes;
  return describe(cub::DeviceReduce::Reduce(scratch.data, bytes, terms, total, size, cub::Sum{},
                                            Sum{}, stream));
}

#endif

} // namespace vendor
