#include "run/version.hpp"

namespace gbench {

std::string_view version() {
  return GBENCH_VERSION;
}

} // namespace gbench
