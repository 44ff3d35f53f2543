#pragma once

#include "backends/backend.hpp"

namespace gbench {

std::unique_ptr<Backend> make_cpu_backend();

} // namespace gbench
