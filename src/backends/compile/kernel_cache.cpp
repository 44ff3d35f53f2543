#include "backends/compile/kernel_cache.hpp"

#include "backends/compile/sources.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <future>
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

std::string name_of(const std::string& source, const Compiler& compiler) {
  // Releases that share a cache must not meet each other's kind of file.
  const std::string file_layout = "sealed";
  return digest(join({source, compiler.version, compiler.target, join(compiler.flags, "\n"),
                      stamp_user_headers(compiler.flags), file_layout},
                     std::string_view("\0", 1))) +
         compiler.output_extension;
}

/// The file is in the cache afterwards if this succeeded.
Outcome compile_to(const std::string& name, const std::string& source, const Compiler& compiler) {
  const TemporaryFolder work;
  Outcome outcome = compiler.run(source, work.path() / name);
  if (outcome.status == 0 && fs::exists(work.path() / name)) {
    store_cached(name, read_file(work.path() / name));
  }
  return outcome;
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

fs::path compile_cached(const Program& program, const Point& point, const Compiler& compiler) {
  const std::string source = program_source(program, point);
  const std::string name = name_of(source, compiler);
  // A sweep over sizes would otherwise repeat one failed compilation at every point.
  static std::map<std::string, std::string> failures;
  if (!failures.contains(name)) {
    if (const std::optional<fs::path> cached = find_cached(name)) {
      return *cached;
    }
    const Outcome outcome = compile_to(name, source, compiler);
    if (const std::optional<fs::path> compiled = find_cached(name)) {
      return *compiled;
    }
    const fs::path log = store_log(fs::path(name).replace_extension("log"), outcome.output);
    failures[name] = fmt::format("{} could not compile {}; its output is in {}\n{}", compiler.name,
                                 program.file, log.string(), first_error(outcome));
  }
  throw PointFailure("{}", failures[name]);
}

void CompileBatch::add(const Program& program, const Point& point, const Compiler& compiler) {
  const std::string source = program_source(program, point);
  if (const std::string name = name_of(source, compiler);
      !missing_.contains(name) && !find_cached(name)) {
    missing_.try_emplace(name, source, compiler);
  }
}

void CompileBatch::run(int threads) {
  std::mutex mutex;
  const auto take = [&] {
    const std::scoped_lock lock(mutex);
    return missing_.empty() ? decltype(missing_)::node_type{} : missing_.extract(missing_.begin());
  };
  const auto work = [&] {
    for (auto entry = take(); !entry.empty(); entry = take()) {
      compile_to(entry.key(), entry.mapped().first, entry.mapped().second);
    }
  };
  std::vector<std::future<void>> workers(
      std::min(static_cast<std::size_t>(threads), missing_.size()));
  std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
  std::ranges::for_each(workers, &std::future<void>::get);
}

} // namespace gbench
