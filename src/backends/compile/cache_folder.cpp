#include "backends/compile/cache_folder.hpp"

#include "base/console.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <map>
#include <sys/stat.h>

namespace gbench {
namespace {

/// The files that this run has checked or written.
std::map<std::string, fs::path> sound_files;

/// A seal ends each file, since loading a damaged one could crash the loader or the kernel. Loaders
/// ignore what follows an image, and the zero ends one that is text.
std::string seal_of(const std::string& name, std::string_view content) {
  return '\0' + digest(name + digest(content));
}

bool is_sound(const fs::path& file) {
  try {
    const std::string whole = fs::is_regular_file(file) ? read_file(file) : "";
    const std::size_t size = whole.size() - std::min(whole.size(), seal_of("", "").size());
    return whole.ends_with(seal_of(file.filename(), std::string_view(whole).substr(0, size)));
  } catch (const std::runtime_error&) {
    return false;
  }
}

/// Other nodes may share the folder, so a file appears whole or not at all.
fs::path publish(const fs::path& folder, const std::string& name, const std::string& content) {
  const TemporaryFolder staging(folder);
  write_file(staging.path() / name, content);
  fs::rename(staging.path() / name, folder / name);
  return folder / name;
}

fs::path store(const std::string& name, const std::string& content) {
  static std::optional<TemporaryFolder> substitute;
  try {
    if (!substitute) {
      fs::create_directories(cache_folder().parent_path());
      // Only the owner may write here, because what lies here gets executed.
      mkdir(cache_folder().c_str(), S_IRWXU);
      return publish(cache_folder(), name, content);
    }
  } catch (const std::runtime_error& error) {
    console::note(
        fmt::format("warning: cannot write {}, so kernels are not kept; set XDG_CACHE_HOME\n{}",
                    cache_folder().string(), error.what()));
    substitute.emplace();
  }
  return publish(substitute.value().path(), name, content);
}

} // namespace

fs::path cache_folder() {
  const std::string base = environment("XDG_CACHE_HOME");
  return fs::absolute(base.empty() ? environment("HOME") + "/.cache" : base) / "gbench";
}

std::string digest(std::string_view text) {
  const XXH128_hash_t hash = XXH3_128bits(text.data(), text.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::optional<fs::path> find_cached(const std::string& name) {
  const auto known = sound_files.find(name);
  const fs::path file = known != sound_files.end() ? known->second : cache_folder() / name;
  if (std::error_code unreadable; !fs::exists(file, unreadable)) {
    return std::nullopt;
  }
  if (known == sound_files.end() && !is_sound(file)) {
    console::note(fmt::format(
        "warning: {} is damaged or unreadable, so the kernel is compiled again", file.string()));
    return std::nullopt;
  }
  return sound_files[name] = file;
}

fs::path store_cached(const std::string& name, const std::string& content) {
  return sound_files[name] = store(name, content + seal_of(name, content));
}

fs::path store_log(const std::string& name, const std::string& text) {
  return store(name, text);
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
