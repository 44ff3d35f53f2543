#include "backends/compile/kernel_cache.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <map>

namespace gbench {
namespace {

/// Changes when a file at or below `root` does.
std::string stamp_tree(const fs::path& root) {
  std::error_code unreadable;
  Names stamps;
  const auto stamp = [&](const fs::directory_entry& entry) {
    if (entry.is_regular_file(unreadable)) {
      stamps.push_back(fmt::format("{} {} {}", entry.path().string(), entry.file_size(unreadable),
                                   entry.last_write_time(unreadable).time_since_epoch().count()));
    }
  };
  stamp(fs::directory_entry(root, unreadable));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           root, fs::directory_options::skip_permission_denied, unreadable)) {
    stamp(entry);
  }
  std::ranges::sort(stamps);
  return digest(join(stamps, "\n"));
}

/// Users point -I at a checkout that they are editing, so its files are part of the key.
std::string stamp_user_headers(const Names& flags) {
  static std::map<std::string, std::string> stamps;
  std::string result;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    for (const std::string_view option :
         {"-I", "-isystem", "-iquote", "-include", "--include-path", "--pre-include"}) {
      if (!flags[i].starts_with(option)) {
        continue;
      }
      std::string path = flags[i].substr(option.size());
      path = path.empty() && i + 1 < flags.size() ? flags[i + 1] : path;
      path.erase(0, path.starts_with('=') ? 1 : 0);
      if (!stamps.contains(path)) {
        stamps[path] = stamp_tree(path);
      }
      result += stamps[path];
    }
  }
  return result;
}

std::string first_error(const Outcome& outcome) {
  const Names lines = split(trim(outcome.output), '\n');
  const auto found = std::ranges::find_if(lines, [](const std::string& line) {
    return contains(lower(line), "error") || contains(lower(line), "fatal");
  });
  const std::string& line = found == lines.end() ? lines.back() : *found;
  return line.empty() ? fmt::format("no output, and exit status {}", outcome.status) : line;
}

} // namespace

std::string cache_name(const std::string& source, const Compiler& compiler) {
  // Releases that share a cache must not meet each other's kind of file.
  const std::string file_layout = "sealed";
  return digest(join({source, compiler.version, compiler.target, join(compiler.flags, "\n"),
                      stamp_user_headers(compiler.flags), file_layout},
                     std::string_view("\0", 1))) +
         compiler.output_extension;
}

Compiled compile(const std::string& source, const Compiler& compiler) {
  const TemporaryFolder work;
  const fs::path output = work.path() / ("image" + compiler.output_extension);
  const Outcome outcome = compiler.run(source, output);
  return {.image = outcome.status == 0 && fs::exists(output) ? read_file(output) : "",
          .log = outcome.output,
          .first_error = first_error(outcome)};
}

} // namespace gbench
