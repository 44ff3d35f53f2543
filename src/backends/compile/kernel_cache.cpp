#include "backends/compile/kernel_cache.hpp"

#include "backends/compile/inputs.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>

namespace gbench {
namespace {

/// NVIDIA's compilers write FILE(LINE):, where editors and terminals follow FILE:LINE:.
std::string with_usual_place(std::string line) {
  const std::size_t close = line.find("): ");
  const std::size_t open = line.find_last_not_of("0123456789", close - 1);
  if (close != std::string::npos && open + 1 < close && line[open] == '(') {
    line.erase(close, 1)[open] = ':';
  }
  return line;
}

std::string first_error(const Outcome& outcome, const std::string& user_file) {
  if (outcome.has_timed_out) {
    return timeout_message("it", compile_seconds());
  }
  const Names lines = split(trim(outcome.output), '\n');
  const auto first_with = [&](const Names& words) {
    return std::ranges::find_if(lines, [&](const std::string& line) {
      return std::ranges::any_of(words,
                                 [&](const auto& word) { return contains(lower(line), word); });
    });
  };
  // A warning, or a line of source that it quotes, may have the bare word too.
  auto found = first_with({"error: ", "error   : ", "fatal   : ", "undefined reference"});
  found = found != lines.end() ? found : first_with({"error", "fatal"});
  const std::string& line = found == lines.end() ? lines.back() : *found;
  if (line.empty()) {
    return fmt::format("no output, and exit status {}", outcome.status);
  }
  // An error within a header is the fault of the user's line that leads there.
  const auto cause = std::ranges::find_if(
      lines, [&](const std::string& other) { return contains(other, user_file); });
  const bool needs_cause = !contains(line, user_file) && cause != lines.end();
  return with_usual_place(line) +
         (needs_cause ? "\n" + with_usual_place(std::string(trim(*cause))) : "");
}

constexpr std::string_view symbol_mark("\0gbench-symbol ", 15);

} // namespace

std::string cache_name(const std::string& source, const Compiler& compiler) {
  // Releases that share a cache must not read files of each other's layout.
  const std::string file_layout = "sealed";
  return digest(join({source, compiler.version, compiler.target, digest_of_inputs(source, compiler),
                      file_layout},
                     std::string_view("\0", 1))) +
         compiler.output_extension;
}

std::string without_places(const std::string& source) {
  Names lines = split(source, '\n');
  std::erase_if(lines,
                [](const auto& line) { return trim(line).empty() || line.starts_with("#line "); });
  return join(lines, "\n");
}

std::string with_symbol(const std::string& image, const std::string& symbol) {
  return image + std::string(symbol_mark) + symbol;
}

std::string symbol_in(std::string_view image) {
  const std::string_view rest = image.substr(image.rfind(symbol_mark) + symbol_mark.size());
  return std::string(rest.substr(0, rest.find('\0')));
}

Compiled compile(const std::string& source, const Compiler& compiler,
                 const std::string& user_file) {
  const TemporaryFolder work;
  const fs::path output = work.path() / ("image" + compiler.output_extension);
  const Outcome outcome = compiler.run(source, output);
  return {.image = outcome.status == 0 && fs::exists(output) ? read_file(output) : "",
          .log = outcome.output,
          .first_error = first_error(outcome, user_file)};
}

} // namespace gbench
