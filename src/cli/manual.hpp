#pragma once

#include "gbench/value.hpp"

namespace gbench {

/// A document of headed lists. Its text is plain, and names that are typed stand in backticks.
struct Manual {
  struct Entry {
    /// A command or an option, as it is typed.
    std::string term;
    Names lines;
  };
  struct Section {
    std::string heading;
    bool is_subsection = false;
    Names paragraphs{};
    std::vector<Entry> entries{};
  };

  std::string purpose;
  std::vector<Section> sections;
};

std::string as_markdown(const Manual& manual);
std::string as_man_page(const Manual& manual);

} // namespace gbench
