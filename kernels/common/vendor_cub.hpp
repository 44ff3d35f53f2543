#pragma once

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>
#include <thrust/iterator/zip_iterator.h>
#include <thrust/zip_function.h>

namespace vendor {

using Stream = cudaStream_t;

inline const char* describe(cudaError_t error) {
  return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

/// output[i] = function(inputs[i]...)
template <class T, class Function, class... Inputs>
const char* transform(T* output, u64 size, Function function, Stream stream, Inputs... inputs) {
  return describe(cub::DeviceTransform::Transform(cuda::std::make_tuple(inputs...), output,
                                                  static_cast<i64>(size), function, stream));
}

/// *total = the sum of function(inputs[i]...)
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

} // namespace vendor
