#include "backends/compile/sources.hpp"

#include "base/files.hpp"
#include "base/text.hpp"
#include "gbench/errors.hpp"
#include "gbench/options.hpp"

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

/// The file that a line includes in quotes, or nothing.
std::string included_file(std::string_view line) {
  const Names parts = split(line, '"');
  return is_directive(line, "include") && parts.size() >= 3 && !contains(parts[0], "<") ? parts[1]
                                                                                        : "";
}

/// Puts each header in its place, so one text serves every compiler and is the whole cache key.
class Assembler {
public:
  explicit Assembler(fs::path folder) : folder_(std::move(folder)) {}

  /// False for a file that is not a kernel source; the compiler then looks for it.
  bool append(const fs::path& file) {
    const std::string name = file.lexically_normal();
    if (visible_.contains(name)) {
      return true;
    }
    const std::optional<std::string> content = find(name);
    if (!content) {
      return false;
    }
    visible_.insert(name);
    // A header that was pasted inside an #if may be pasted again after it.
    const std::size_t guard = guards_.emplace(name, guards_.size()).first->second;
    text_ += fmt::format("#ifndef GBENCH_FILE_{0}\n#define GBENCH_FILE_{0}\n#line 1 \"{1}\"\n",
                         guard, name);
    append_lines(file, *content);
    text_ += "#endif\n";
    return true;
  }

  /// A relative import is replaced by its file.
  [[nodiscard]] std::string python_source(const fs::path& file) const {
    const std::optional<std::string> content = find(file);
    if (!content) {
      throw PointFailure("there is no kernel source {}", file.string());
    }
    std::string text;
    for (const std::string& line : split(*content, '\n')) {
      text += line.starts_with("from .")
                  ? python_source(file.parent_path() / (split(line, ' ')[1].substr(1) + ".py"))
                  : line + '\n';
    }
    return text;
  }

  [[nodiscard]] const std::string& text() const { return text_; }

private:
  void append_lines(const fs::path& file, const std::string& content) {
    std::vector<std::set<std::string>> visible_before_branch;
    int number = 0;
    for (const std::string& line : split(content, '\n')) {
      ++number;
      const std::string header = included_file(line);
      bool renumber = !header.empty() && (append(file.parent_path() / header) || append(header));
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

  [[nodiscard]] std::optional<std::string> find(const std::string& name) const {
    if (folder_.empty()) {
      const auto found = embedded_kernels().find(name);
      return found == embedded_kernels().end() ? std::nullopt
                                               : std::optional(std::string(found->second));
    }
    if (!fs::is_regular_file(folder_ / name)) {
      return std::nullopt;
    }
    // Compilers accept a byte order mark only at the very start.
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const std::string content = read_file(folder_ / name);
    return content.substr(content.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  }

  fs::path folder_;
  /// The files that are certain to have been read at this place in the text.
  std::set<std::string> visible_;
  std::map<std::string, std::size_t> guards_;
  std::string text_;
};

} // namespace

std::string program_source(const Program& program, const Point& point) {
  if (program.code == Code::python) {
    return Assembler(folder_of(program, point)).python_source(program.file);
  }
  std::string constants;
  for (const auto& [name, value] : program.constants) {
    const std::string text = to_text(value);
    constants += fmt::format("#define {} {}\n", name,
                             std::holds_alternative<bool>(value) ? lower(text) : text);
  }
  Assembler assembler(folder_of(program, point));
  if (!assembler.append(program.file)) {
    throw PointFailure("there is no kernel source {}", program.file);
  }
  return constants + assembler.text();
}

void check_kernel_dir(const Program& program, const Point& point) {
  const fs::path folder = folder_of(program, point);
  if (!folder.empty() && !fs::is_regular_file(folder / program.file)) {
    throw InvalidPoint("--kernel-dir {}: it has no {}; name a copy of gbench's kernels/ folder",
                       folder.string(), program.file);
  }
}

} // namespace gbench
