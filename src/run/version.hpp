#pragma once

#include <string_view>

namespace gbench {

std::string_view version();

} // namespace gbench
