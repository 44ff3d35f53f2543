#pragma once

#include "backends/machine.hpp"

namespace gbench {

/// `framework` is numpy, numba or jax.
std::unique_ptr<Backend> make_python_backend(const std::string& framework, Machine& machine);

} // namespace gbench
