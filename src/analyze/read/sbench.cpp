#include "analyze/read/sbench.hpp"

#include "base/text.hpp"
#include "gbench/benchmark.hpp"

#include <algorithm>
#include <cctype>

namespace gbench::analyze::sbench {

std::string path_of(const std::string& benchmark_name) {
  constexpr std::string_view package = "stencil_benchmarks.benchmarks_collection.";
  if (!benchmark_name.starts_with(package)) {
    return benchmark_name;
  }
  std::string path;
  for (const char letter : benchmark_name.substr(package.size())) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool follows_word =
        !path.empty() && std::isalpha(static_cast<unsigned char>(path.back())) != 0;
    if ((std::isupper(byte) != 0 || std::isdigit(byte) != 0) && follows_word) {
      path += '-';
    }
    path += letter == '.' ? ' ' : static_cast<char>(std::tolower(byte));
  }
  std::ranges::replace(path, '_', '-');
  return path;
}

/// A basic stencil is named after its path's last word, the others after their stencil.
std::string name_in_path(const std::string& path) {
  const Names words = split(path, ' ');
  if (words.size() != 4) {
    return "";
  }
  const std::string& name = words[2] == "basic" ? words[3] : words[2];
  return name == "copy-1d" ? "copy" : name;
}

bool runs_on_gpu(const std::string& path) {
  return contains(path, " cuda-hip ");
}

std::string bandwidth_unit(const std::string& benchmark_name) {
  const bool is_stream = path_of(benchmark_name).starts_with("stream");
  return std::string((is_stream ? megabytes_per_second : gigabytes_per_second).name);
}

} // namespace gbench::analyze::sbench
