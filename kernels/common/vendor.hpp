#pragma once

// CUB and rocPRIM behind one set of names. Each call returns null or the error's text.

#include "common/types.hpp"

#define DEVICE static __host__ __device__ inline

namespace vendor {

struct Scratch {
  void* data;
  u64 bytes;
};

} // namespace vendor

#ifdef __HIP__
#include "common/vendor_rocprim.hpp"
#else
#include "common/vendor_cub.hpp"
#endif
