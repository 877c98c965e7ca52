#include "boundary.hpp"

#include <maskgauge/runtime.hpp>

#include <cstdio>

namespace maskgauge::c {

maskgauge_status failure(maskgauge_status status, const char* message,
                         maskgauge_error* error) noexcept {
  if (error != nullptr) {
    static_cast<void>(std::snprintf(error->message, sizeof error->message, "%s", message));
  }
  return status;
}

AnyView to_view(const maskgauge_view* view, const char* name) {
  // In the order of maskgauge_type.
  constexpr std::array types{ElementType::of<std::uint8_t>(),
                             ElementType::of<std::uint16_t>(),
                             ElementType::of<std::uint32_t>(),
                             ElementType::of<std::uint64_t>(),
                             ElementType::of<std::int8_t>(),
                             ElementType::of<std::int16_t>(),
                             ElementType::of<std::int32_t>(),
                             ElementType::of<std::int64_t>(),
                             ElementType{NumberKind::floating, 2},
                             ElementType::of<float>(),
                             ElementType::of<double>(),
                             ElementType::of<bool>()};
  const maskgauge_view& given = required(view, name);
  if (given.type < 0 || given.type >= std::ssize(types) || given.rank < 1 || given.rank > 3) {
    throw std::invalid_argument(std::string(name) + " has the type " + std::to_string(given.type) +
                                " and the rank " + std::to_string(given.rank) +
                                "; give a maskgauge_type, and 1 to 3 axes");
  }
  const ElementType type = types[static_cast<std::size_t>(given.type)];
  const auto rank = static_cast<std::size_t>(given.rank);
  const Dims shape(std::span(given.shape).first(rank));
  check_shape(shape, name);
  Dims strides(std::span(given.strides).first(rank));
  if (std::ranges::all_of(strides, [](Index stride) { return stride == 0; })) {
    strides = dense_strides(shape);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      strides[axis] *= type.bytes;
    }
  }
  return {given.data, type, shape, strides};
}

std::optional<AnyView> to_optional_view(const maskgauge_view* view, const char* name) {
  return view == nullptr ? std::nullopt : std::optional(to_view(view, name));
}

Options to_options(const maskgauge_options* options) {
  if (options == nullptr) {
    return {};
  }
  std::span<const double> spacing(options->spacing);
  while (!spacing.empty() && spacing.back() == 0) {
    spacing = spacing.first(spacing.size() - 1);
  }
  Options converted{.spacing = Spacing(spacing)};
  if (options->ignore_count > 0) {
    const Label* first = &required(options->ignore, "ignore");
    converted.ignore.assign(first, first + options->ignore_count);
  }
  converted.threads = options->threads == -1  ? all_threads
                      : options->threads == 0 ? 1
                                              : options->threads;
  return converted;
}

} // namespace maskgauge::c
