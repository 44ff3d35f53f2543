#include "backends/compile/inputs.hpp"

#include "backends/compile/cache_folder.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <sys/stat.h>

namespace gbench {
namespace {

/// Larger files are compilers and libraries. Their size and time stand for their content.
constexpr std::uintmax_t largest_read_file = std::uintmax_t{1} << 20U;

/// Returns an empty text for anything but a regular file.
std::string size_and_time(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)
             ? fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec)
             : "";
}

struct Includes {
  std::set<std::string> names;
  /// A macro gives the name of at least one header.
  bool are_computed = false;
};

/// Adds the header that the directive names. The value of a macro counts too, if it looks like a
/// header's name.
void add_directive(std::string_view directive, Includes& includes) {
  const bool is_include = directive.starts_with("include") || directive.starts_with("embed");
  const std::size_t open = directive.find_first_of("\"<");
  if (open == std::string_view::npos) {
    includes.are_computed = includes.are_computed || is_include;
    return;
  }
  const std::size_t close = directive.find(directive[open] == '<' ? '>' : '"', open + 1);
  const std::string_view name = directive.substr(open + 1, close - open - 1);
  if (is_include || contains(directive, "__has_include") ||
      (directive.starts_with("define") && close + 1 == directive.size() && contains(name, "."))) {
    includes.names.emplace(name);
  }
}

Includes includes_in(std::string_view text) {
  Includes includes;
  for (std::size_t mark = text.find('#'); mark != std::string_view::npos;) {
    const std::size_t end = text.find('\n', mark);
    const std::size_t start = text.rfind('\n', mark) + 1;
    // A byte order mark or the end of a comment may come first.
    const std::string_view before = trim(text.substr(start, mark - start));
    if (before.empty() || before.ends_with("\xBF") || before.ends_with("*/")) {
      add_directive(trim(text.substr(mark + 1, end - mark - 1)), includes);
    }
    mark = text.find('#', end);
  }
  return includes;
}

std::string text_or_nothing(const std::string& path) {
  try {
    std::error_code unreadable;
    return fs::file_size(path, unreadable) <= largest_read_file ? read_file(path) : "";
  } catch (const FileError&) {
    return "";
  }
}

struct InputFile {
  std::string size_and_time;
  std::string stamp{};
  Includes includes{};
};

std::map<std::string, InputFile> input_files;

/// Returns null if there is no such file.
const InputFile* input_file(const std::string& path) {
  const auto [place, is_new] = input_files.try_emplace(path);
  InputFile& file = place->second;
  if (is_new) {
    file.size_and_time = size_and_time(path);
    const std::string content = file.size_and_time.empty() ? "" : text_or_nothing(path);
    file.stamp = content.empty() ? file.size_and_time : digest(content);
    if (content.find('\0') == std::string::npos) {
      file.includes = includes_in(content);
    }
  }
  return file.size_and_time.empty() ? nullptr : &file;
}

/// Splits words such as -Wl,-T,script and -specs=file, and adds the words of response files.
void add_pieces(const std::string& word, Names& pieces, std::set<std::string>& response_files) {
  for (const std::string& item : split(word, ',')) {
    for (std::string piece : split(item, '=')) {
      std::erase_if(piece, [](char letter) { return contains("\"'<>", {&letter, 1}); });
      const bool is_response_file =
          piece.starts_with('@') ||
          (!pieces.empty() && (pieces.back() == "--options-file" || pieces.back() == "-optf"));
      piece.erase(0, piece.starts_with('@') ? 1 : 0);
      pieces.push_back(piece);
      if (is_response_file && response_files.insert(piece).second) {
        for (const std::string& inner : split_words(text_or_nothing(piece))) {
          add_pieces(inner, pieces, response_files);
        }
      }
    }
  }
}

/// A value may be joined to its option, or be the next piece.
Names values_of(const Names& pieces, const Names& options) {
  Names values;
  for (std::size_t place = 0; place < pieces.size(); ++place) {
    for (const std::string& option : options) {
      if (pieces[place] == option && place + 1 < pieces.size()) {
        values.push_back(pieces[place + 1]);
      } else if (pieces[place].starts_with(option)) {
        values.push_back(pieces[place].substr(option.size()));
      }
    }
  }
  return values;
}

/// Returns a text that changes when a file below `root` does.
std::string stamp_of_tree(const fs::path& root) {
  std::error_code unreadable;
  std::set<std::string> stamps;
  for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                              unreadable);
       entry != fs::recursive_directory_iterator(); entry.increment(unreadable)) {
    stamps.insert(entry->path().string() + size_and_time(entry->path()));
  }
  return digest(join({stamps.begin(), stamps.end()}, "\n"));
}

/// Collects the files that one compilation may read.
class InputSearch {
public:
  InputSearch(const Names& flags, const CompilerInputs& inputs) {
    std::set<std::string> response_files;
    for (const std::string& flag : flags) {
      add_pieces(flag, pieces_, response_files);
    }
    own_folders_ = values_of(pieces_, {"-I", "-iquote", "-isystem", "--include-path"});
    for (const std::string& word : inputs.words) {
      add_pieces(word, pieces_, response_files);
    }
    Names folders = values_of(pieces_, {"-I", "-isystem", "-iquote", "-idirafter", "-cxx-isystem",
                                        "-internal-isystem", "-internal-externc-isystem",
                                        "--include-path", "--system-include"});
    folders.insert(folders.end(), inputs.header_folders.begin(), inputs.header_folders.end());
    for (const std::string& folder : folders) {
      if (std::error_code unreadable; fs::is_directory(folder, unreadable)) {
        folders_.insert(folder);
      }
    }
    Names words = flags;
    words.insert(words.end(), inputs.words.begin(), inputs.words.end());
    add_named_files(words);
  }

  std::string digest_with(const Includes& includes) {
    add_headers(includes, "");
    // A macro can build any name, so every file in the user's own folders then counts.
    if (has_computed_include_) {
      for (const std::string& folder : own_folders_) {
        stamps_[folder] = stamp_of_tree(folder);
      }
    }
    std::string text;
    for (const auto& [path, stamp] : stamps_) {
      text += fmt::format("{} {}\n", path, stamp);
    }
    return digest(text);
  }

private:
  void add_named_files(const Names& words) {
    for (const Names& paths : {words, pieces_}) {
      for (const std::string& path : paths) {
        add_file(path);
      }
    }
    // -include takes a header's name, and so may a macro.
    for (const std::string& name : values_of(pieces_, {"-include", "-imacros", "--pre-include"})) {
      add_file(name);
      add_header(name);
    }
    for (const std::string& word : words) {
      if (word.starts_with("-D")) {
        add_headers(includes_in("#define " + word), "");
      }
    }
    for (const std::string& library : values_of(pieces_, {"-l"})) {
      for (const std::string& folder : values_of(pieces_, {"-L"})) {
        add_file(fs::path(folder) /
                 (library.starts_with(':') ? library.substr(1) : "lib" + library + ".a"));
      }
    }
  }

  void add_file(const std::string& path) {
    const InputFile* file = input_file(path);
    if (file == nullptr) {
      return;
    }
    // Headers that include each other through ".." would otherwise have ever new paths.
    std::error_code unreadable;
    const std::string name = contains(path, "..") ? fs::canonical(path, unreadable).string()
                                                  : fs::path(path).lexically_normal().string();
    if (stamps_.emplace(name, file->stamp).second) {
      add_headers(file->includes, fs::path(path).parent_path() / ".");
    }
  }

  /// Every folder that has the header counts, so the order of the search does not matter.
  void add_header(const std::string& name) {
    if (!searched_.insert(name).second) {
      return;
    }
    if (name.starts_with('/')) {
      add_file(name);
    }
    for (const std::string& folder : folders_) {
      add_file(fmt::format("{}/{}", folder, name));
    }
  }

  void add_headers(const Includes& includes, const std::string& own_folder) {
    has_computed_include_ = has_computed_include_ || includes.are_computed;
    for (const std::string& name : includes.names) {
      if (!own_folder.empty()) {
        add_file(fmt::format("{}/{}", own_folder, name));
      }
      add_header(name);
    }
  }

  Names pieces_;
  Names own_folders_;
  std::set<std::string> folders_;
  std::set<std::string> searched_;
  std::map<std::string, std::string> stamps_;
  bool has_computed_include_ = false;
};

} // namespace

std::string digest_of_inputs(const std::string& source, const Compiler& compiler) {
  // The programs of a sweep differ in their constants, and seldom in their headers.
  static std::map<std::string, std::string> digests;
  const CompilerInputs inputs = compiler.inputs();
  const Includes includes = includes_in(source);
  const std::string question = fmt::format(
      "{}\n\n{}\n\n{}\n\n{}\n\n{}", join(compiler.flags, "\n"), join(inputs.words, "\n"),
      join(inputs.header_folders, "\n"), join({includes.names.begin(), includes.names.end()}, "\n"),
      includes.are_computed);
  std::string& answer = digests[digest(question)];
  if (answer.empty()) {
    answer = digest(question + InputSearch(compiler.flags, inputs).digest_with(includes));
  }
  return answer;
}

bool have_inputs_changed() {
  return std::ranges::any_of(input_files, [](const auto& entry) {
    const auto& [path, file] = entry;
    return !file.size_and_time.empty() && file.size_and_time != size_and_time(path);
  });
}

} // namespace gbench
