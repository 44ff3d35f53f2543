#include "backends/compile/kernel_cache.hpp"

#include "backends/compile/sources.hpp"
#include "base/console.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <future>
#include <map>
#include <sys/stat.h>
#include <unistd.h>

namespace gbench {
namespace {

std::string hash(const std::string& text) {
  const XXH128_hash_t digest = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", digest.high64, digest.low64);
}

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
  return hash(join(stamps, "\n"));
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

/// The cache, or a folder for this run alone if the cache cannot be written.
fs::path writable_folder() {
  fs::path folder = cache_folder();
  std::error_code error;
  fs::create_directories(folder.parent_path(), error);
  // Only the owner may write here, because what lies here gets executed.
  mkdir(folder.c_str(), S_IRWXU);
  if (access(folder.c_str(), W_OK | X_OK) == 0 && fs::is_directory(folder, error)) {
    return folder;
  }
  static const TemporaryFolder substitute = [&] {
    console::note(fmt::format(
        "warning: cannot write {}, so kernels are not kept; set XDG_CACHE_HOME", folder.string()));
    return TemporaryFolder();
  }();
  return substitute.path();
}

/// Other nodes may share the folder, so a file appears whole or not at all.
void publish(const fs::path& file, const fs::path& destination) {
  const TemporaryFolder staging(destination.parent_path());
  const fs::path copy = staging.path() / destination.filename();
  fs::copy_file(file, copy);
  fs::rename(copy, destination);
}

std::string key_of(const std::string& source, const Compiler& compiler) {
  return hash(join({source, compiler.version, compiler.target, join(compiler.flags, "\n"),
                    stamp_user_headers(compiler.flags)},
                   std::string_view("\0", 1)));
}

/// The file is there afterwards if this succeeded.
Outcome compile_to(const fs::path& file, const std::string& source, const Compiler& compiler) {
  const TemporaryFolder work;
  Outcome outcome = compiler.run(source, work.path() / file.filename());
  if (outcome.status == 0 && fs::exists(work.path() / file.filename())) {
    publish(work.path() / file.filename(), file);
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

fs::path cache_folder() {
  const std::string base = environment("XDG_CACHE_HOME");
  return fs::absolute(base.empty() ? environment("HOME") + "/.cache" : base) / "gbench";
}

fs::path compile_cached(const Program& program, const Point& point, const Compiler& compiler) {
  const std::string source = program_source(program, point);
  const std::string key = key_of(source, compiler);
  const std::string name = key + compiler.output_extension;
  if (std::error_code unreadable; fs::exists(cache_folder() / name, unreadable)) {
    return cache_folder() / name;
  }
  fs::path compiled = writable_folder() / name;
  // A sweep over sizes would otherwise repeat one failed compilation at every point.
  static std::map<std::string, std::string> failures;
  if (!fs::exists(compiled) && !failures.contains(key)) {
    const Outcome outcome = compile_to(compiled, source, compiler);
    if (!fs::exists(compiled)) {
      const fs::path log = compiled.parent_path() / (key + ".log");
      write_file(log, outcome.output);
      failures[key] = fmt::format("{} could not compile {}; its output is in {}\n{}", compiler.name,
                                  program.file, log.string(), first_error(outcome));
    }
  }
  if (failures.contains(key)) {
    throw PointFailure("{}", failures[key]);
  }
  return compiled;
}

void CompileBatch::add(const Program& program, const Point& point, const Compiler& compiler) {
  const std::string source = program_source(program, point);
  const std::string name = key_of(source, compiler) + compiler.output_extension;
  if (std::error_code unreadable; !fs::exists(cache_folder() / name, unreadable)) {
    missing_.try_emplace(writable_folder() / name, source, compiler);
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

CacheContent inspect_cache() {
  CacheContent content;
  if (fs::is_directory(cache_folder())) {
    for (const fs::directory_entry& entry : fs::directory_iterator(cache_folder())) {
      if (entry.is_regular_file()) {
        content.files += 1;
        content.bytes += static_cast<std::int64_t>(entry.file_size());
      }
    }
  }
  return content;
}

void clear_cache() {
  fs::remove_all(cache_folder());
}

} // namespace gbench
