// The part of fmt that is compiled once, and not in every file that formats text.

#include <fmt/format-inl.h>

// fmt's other headers declare these templates, and leave their definitions to the library.
namespace fmt::detail {
template dragonbox::decimal_fp<float> dragonbox::to_decimal<float>(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal<double>(double) noexcept;
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
} // namespace fmt::detail
