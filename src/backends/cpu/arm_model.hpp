#pragma once

#include <string>

namespace gbench {

/// Returns the name of an Arm CPU. Linux gives only these two numbers, such as 0x41 and 0xd4f.
std::string arm_model(const std::string& implementer, const std::string& part);

} // namespace gbench
