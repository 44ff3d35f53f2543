#pragma once

#include "backends/backend.hpp"

namespace gbench {

std::unique_ptr<Backend> make_hip_backend();

} // namespace gbench
