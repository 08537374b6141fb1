// The compiled part of fmt 9 and 10, for Sonde's private C++ runtime; see cmake/Runtime.cmake.
#include <fmt/format-inl.h>

namespace fmt::detail {

template void vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);

}  // namespace fmt::detail
