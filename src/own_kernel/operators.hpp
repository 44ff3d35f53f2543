#pragma once

// This file defines what the operators and functions of an expression mean. expression.cpp has the
// grammar.

#include "own_kernel/expression.hpp"

namespace gbench::own {

/// These three throw UsageError.
Scalar apply_operator(const std::string& name, const std::vector<Scalar>& operands);
bool as_condition(const Scalar& scalar);
/// True becomes 1.
Exact as_number(const Scalar& scalar);

std::string text_of(const Scalar& scalar);

/// Returns what is wrong with a call of that function, or nothing.
std::string check_call(const std::string& function, std::size_t operands);

} // namespace gbench::own
