#pragma once

#include "results/page.hpp"

namespace gbench::analyze {

/// Escapes text so that HTML and SVG show it as it is, in an element or an attribute.
std::string html_text(std::string_view text);

/// The page loads nothing and runs nothing.
class HtmlPage : public Page {
public:
  void title(const std::string& text) override;
  void facts(const std::vector<Facts>& facts) override;
  void grid(const Grid& grid) override;
  void list(const std::string& caption, const Names& items, Style style) override;
  void paragraph(const std::string& text, Style style) override;

  void figure(const std::string& caption, const std::string& detail, const std::string& svg);

  [[nodiscard]] std::string document(const std::string& heading) const;

private:
  std::string body_;
};

} // namespace gbench::analyze
