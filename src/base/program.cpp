#include "gbench/program.hpp"

#include "base/files.hpp"
#include "gbench/options.hpp"

namespace gbench {

bool keeps_earlier_kernel(const Point& point, const std::string& earlier,
                          const std::string& replacement) {
  const fs::path folder = point.value_or(options::kernel_dir, "");
  return !folder.empty() && fs::is_regular_file(folder / earlier) &&
         !fs::is_regular_file(folder / replacement);
}

} // namespace gbench
