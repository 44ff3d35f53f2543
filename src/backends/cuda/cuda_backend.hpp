#pragma once

#include "backends/backend.hpp"

namespace gbench {

std::unique_ptr<Backend> make_cuda_backend();

} // namespace gbench
