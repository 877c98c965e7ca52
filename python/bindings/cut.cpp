#include "convert.hpp"

#include <maskgauge/cut.hpp>

namespace maskgauge::python {
namespace {

template <class T> PackedMask cut_array_at(const py::array& levels, Index least, Label value) {
  const AnyView view = view_of(levels, "levels");

  if (view.type != ElementType::of<T>() || !std::in_range<T>(least)) {
    throw py::value_error("levels must be uint8 or uint16, and the cut one of their values");
  }
  const View<const T> typed = typed_view(static_cast<const T*>(levels.data()), view);
  constexpr Index worth_a_handover = 1 << 18; // of the GIL, in pixels
  std::optional<Unlocked> unlocked;
  if (levels.size() > worth_a_handover) {
    unlocked.emplace();
  }
  return cut_at(typed, static_cast<T>(least), value);
}

const Topic cut_topic([](py::module_& module) {
  module.def("cut_at", [](py::handle object, Index least, Label value) {
    const py::array levels = as_array(object, "levels");
    return levels.itemsize() == 1 ? cut_array_at<std::uint8_t>(levels, least, value)
                                  : cut_array_at<std::uint16_t>(levels, least, value);
  });
});

} // namespace
} // namespace maskgauge::python
