#include "backends/compile/images.hpp"

#include "base/text.hpp"
#include "gbench/errors.hpp"

namespace gbench {

void Images::add(const Program& program, const fs::path& file) {
  files[identity_of(program)] = file;
}

fs::path Images::file_of(const Program& program) const {
  const auto found = files.find(identity_of(program));
  if (found == files.end()) {
    throw PointFailure("the benchmark loads {}, which is not among the programs that it declares",
                       program.file);
  }
  return found->second;
}

std::string identity_of(const Program& program) {
  std::string text = fmt::format("{}\n{} {}\n{}", program.file, static_cast<int>(program.code),
                                 program.trusted, join(program.flags, "\n"));
  for (const auto& [name, value] : program.constants) {
    text += fmt::format("\n{}={}", name, to_text(value));
  }
  return text;
}

} // namespace gbench
