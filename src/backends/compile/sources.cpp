#include "backends/compile/sources.hpp"

#include "base/console.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

#include <algorithm>
#include <optional>
#include <set>

namespace gbench {
namespace {

fs::path folder_of(const Program& program, const Point& point) {
  return program.trusted ? "" : point.value_or(options::kernel_dir, "");
}

bool is_directive(std::string_view line, std::string_view name) {
  line = trim(line);
  return line.starts_with('#') && trim(line.substr(1)).starts_with(name);
}

/// Returns the file that a line includes in quotes, or nothing.
std::string included_file(std::string_view line) {
  const Names parts = split(line, '"');
  return is_directive(line, "include") && parts.size() >= 3 && !contains(parts[0], "<") ? parts[1]
                                                                                        : "";
}

struct SourceFile {
  std::string content;
  /// A file of the binary takes its headers from the binary too, since it was written for those.
  bool is_embedded;
};

/// Puts each header in its place, so one text serves every compiler and is the whole cache key.
class Assembler {
public:
  explicit Assembler(fs::path folder) : folder_(std::move(folder)) {}

  /// Returns false for a file that is not a kernel source. The compiler then looks for it.
  bool append(const fs::path& file, bool only_embedded = false) {
    const std::string name = file.lexically_normal();
    if (visible_.contains(name)) {
      return true;
    }
    const std::optional<SourceFile> source = find(name, only_embedded);
    if (!source) {
      return false;
    }
    visible_.insert(name);
    // A header that was pasted inside an #if may be pasted again after it.
    const std::size_t guard = guards_.emplace(name, guards_.size()).first->second;
    text_ += fmt::format("#ifndef GBENCH_FILE_{0}\n#define GBENCH_FILE_{0}\n#line 1 \"{1}\"\n",
                         guard, name);
    append_lines(file, *source);
    text_ += "#endif\n";
    return true;
  }

  /// A relative import is replaced by its file.
  std::string python_source(const fs::path& file, bool only_embedded = false) {
    const std::optional<SourceFile> source = find(file, only_embedded);
    if (!source) {
      throw PointFailure("there is no kernel source {}", file.string());
    }
    std::string text;
    for (const std::string& line : split(source->content, '\n')) {
      text += line.starts_with("from .")
                  ? python_source(file.parent_path() / (split(line, ' ')[1].substr(1) + ".py"),
                                  source->is_embedded)
                  : line + '\n';
    }
    return text;
  }

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const Names& lacking() const { return lacking_; }

private:
  void append_lines(const fs::path& file, const SourceFile& source) {
    std::vector<std::set<std::string>> visible_before_branch;
    int number = 0;
    for (const std::string& line : split(source.content, '\n')) {
      ++number;
      const std::string header = included_file(line);
      bool renumber = !header.empty() && (append(file.parent_path() / header, source.is_embedded) ||
                                          append(header, source.is_embedded));
      if (!renumber) {
        text_ += (trim(line) == "#pragma once" ? "" : line) + '\n';
      }
      if (is_directive(line, "if")) {
        visible_before_branch.push_back(visible_);
      } else if ((is_directive(line, "el") || is_directive(line, "endif")) &&
                 !visible_before_branch.empty()) {
        renumber = !line.ends_with('\\');
        visible_ = visible_before_branch.back();
        visible_before_branch.resize(visible_before_branch.size() -
                                     (is_directive(line, "el") ? 0 : 1));
      }
      if (renumber) {
        text_ += fmt::format("#line {} \"{}\"\n", number + 1, file.lexically_normal().string());
      }
    }
  }

  std::optional<SourceFile> find(const std::string& name, bool only_embedded) {
    const bool looks_in_folder = !only_embedded && !folder_.empty();
    if (looks_in_folder && fs::is_regular_file(folder_ / name)) {
      // Compilers accept a byte order mark only at the very start.
      constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
      const std::string content = read_file(folder_ / name);
      return {{content.substr(content.starts_with(byte_order_mark) ? byte_order_mark.size() : 0),
               false}};
    }
    const auto found = embedded_kernels().find(name);
    if (found == embedded_kernels().end()) {
      return std::nullopt;
    }
    if (looks_in_folder) {
      lacking_.push_back(name);
    }
    return {{std::string(found->second), true}};
  }

  fs::path folder_;
  /// The files that are certain to have been read at this place in the text.
  std::set<std::string> visible_;
  std::map<std::string, std::size_t> guards_;
  std::string text_;
  /// The files that were taken from the binary, because the folder lacks them.
  Names lacking_;
};

std::string assemble(const Program& program, Assembler& assembler) {
  if (program.code == Code::python) {
    return assembler.python_source(program.file);
  }
  std::string constants;
  for (const auto& [name, value] : program.constants) {
    const std::string text = to_text(value);
    constants += fmt::format("#define {} {}\n", name,
                             std::holds_alternative<bool>(value) ? lower(text) : text);
  }
  if (!assembler.append(program.file)) {
    throw PointFailure("there is no kernel source {}", program.file);
  }
  return constants + assembler.text() + program.user_text;
}

bool has_kernel_file(const fs::path& folder) {
  std::error_code unreadable;
  return std::ranges::any_of(embedded_kernels(), [&](const auto& file) {
    return !file.first.ends_with(".hpp") && fs::is_regular_file(folder / file.first, unreadable);
  });
}

} // namespace

std::string program_source(const Program& program, const Point& point) {
  Assembler assembler(folder_of(program, point));
  return assemble(program, assembler);
}

void check_kernel_dir(const Program& program, const Point& point) {
  // A sweep checks the same few files at every point.
  static std::set<std::pair<fs::path, std::string>> checked;
  static std::set<std::pair<fs::path, std::string>> noted;
  const fs::path folder = folder_of(program, point);
  if (folder.empty() || checked.contains({folder, program.file})) {
    return;
  }
  if (std::error_code unreadable;
      !fs::is_regular_file(folder / program.file, unreadable) && !has_kernel_file(folder)) {
    throw InvalidPoint("--kernel-dir {}: it has no {}; name a copy of gbench's kernels/ folder",
                       folder.string(), program.file);
  }
  checked.emplace(folder, program.file);
  Assembler assembler(folder);
  try {
    assemble(program, assembler);
  } catch (const PointFailure&) {
    return; // the point's rows will say so
  }
  for (const std::string& file : assembler.lacking()) {
    if (noted.emplace(folder, file).second) {
      console::note(
          fmt::format("--kernel-dir {} has no {}, so gbench's own is used, with its own headers",
                      folder.string(), file));
    }
  }
}

} // namespace gbench
