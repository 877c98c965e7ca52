#include "convert.hpp"

#include <maskgauge/annotations.hpp>

#include <set>
#include <unordered_map>

namespace maskgauge::python {
namespace {

/// Entries, and the file's text that they point into.
struct HeldAnnotations : Annotations {
  HeldAnnotations(Annotations annotations, py::object owner)
      : Annotations(std::move(annotations)), text(std::move(owner)) {}
  py::object text;
};

/// The values of one field, an entry at a time. A file has hundreds of thousands, so this goes
/// around pybind11's casters. None stands for the default, as a value or as the whole column.
class FieldValues {
public:
  explicit FieldValues(py::handle values) {
    if (!values.is_none()) {
      iterator_ = py::iter(values);
    }
  }

  py::object next() {
    auto value =
        py::reinterpret_steal<py::object>(iterator_ ? PyIter_Next(iterator_.ptr()) : nullptr);
    if (iterator_ && !value && PyErr_Occurred() != nullptr) {
      throw py::error_already_set();
    }
    return value;
  }

  template <class T> void next(T& out) {
    const py::object value = next();
    if (!value || value.is_none()) {
      return;
    }
    if constexpr (std::is_same_v<T, double>) {
      out = PyFloat_AsDouble(value.ptr());
    } else {
      out = static_cast<T>(PyLong_AsLongLong(value.ptr()));
    }
    if (out == static_cast<T>(-1) && PyErr_Occurred() != nullptr) {
      throw py::error_already_set();
    }
  }

private:
  py::object iterator_;
};

/// Valid while the object that owns the bytes lives, and is not changed.
std::string_view bytes_in(py::handle object) {
  Py_buffer buffer;
  if (PyObject_GetBuffer(object.ptr(), &buffer, PyBUF_SIMPLE) != 0) {
    throw py::error_already_set();
  }
  const std::string_view bytes(static_cast<const char*>(buffer.buf),
                               static_cast<std::size_t>(buffer.len));
  PyBuffer_Release(&buffer);
  return bytes;
}

HeldAnnotations gather_annotations(const std::string& file, const py::object& text,
                                   py::handle masks, py::handle frames, py::handle entries,
                                   py::handle categories, py::handle ids, py::handle confidences,
                                   py::handle areas, py::handle crowds, std::size_t count) {
  const std::string_view whole = bytes_in(text);
  FieldValues mask(masks), frame(frames), entry(entries), category(categories), id(ids),
      confidence(confidences), area(areas), crowd(crowds);
  std::vector<Annotation> listed;
  listed.reserve(count);
  while (const py::object encoded = mask.next()) {
    Annotation& each = listed.emplace_back();
    each.mask = bytes_in(encoded);
    if (!each.mask.empty() && (std::less{}(each.mask.data(), whole.data()) ||
                               std::less{}(&whole.back(), &each.mask.back()))) {
      throw std::invalid_argument("each mask must be a view of the text");
    }
    frame.next(each.frame);
    each.entry = std::ssize(listed);
    entry.next(each.entry);
    category.next(each.info.category);
    each.info.id = each.entry;
    id.next(each.info.id);
    confidence.next(each.info.confidence);
    area.next(each.info.area);
    crowd.next(each.info.crowd);
  }
  return {{std::move(listed), Annotations::Form::json, file}, text};
}

/// For each value of a field, the first entry that has it, crowds aside.
template <class Field> py::dict first_entries(const Annotations& table, bool crowds, Field field) {
  std::unordered_map<Label, Index> firsts;
  std::optional<Label> last;
  for (const Annotation& each : table.entries()) {
    if ((crowds || !each.info.crowd) && std::exchange(last, field(each)) != field(each)) {
      firsts.try_emplace(*last, each.entry);
    }
  }
  return py::cast(std::map<Label, Index>(firsts.begin(), firsts.end()));
}

/// The first entry for which `test` holds, or None.
template <class Test> std::optional<Index> first_entry(const Annotations& table, Test test) {
  const auto found = std::ranges::find_if(table.entries(), test);
  return found == table.entries().end() ? std::nullopt : std::optional(found->entry);
}

/// An item is a tuple that starts with the frame's number, height and width.
std::pair<Index, FrameSize> to_frame(py::handle item) {
  const auto fields = item.cast<py::tuple>();
  return {fields[0].cast<Index>(), {fields[1].cast<Index>(), fields[2].cast<Index>()}};
}

/// Stops before a bad frame, unless that is the first.
std::vector<PackedMask> pack_frames(const HeldAnnotations& table, const py::sequence& items,
                                    const Labeling& labeling, double threshold) {
  std::vector<std::pair<Index, FrameSize>> frames;
  for (const py::handle item : items) {
    frames.push_back(to_frame(item));
  }
  const py::gil_scoped_release unlocked;
  std::vector<PackedMask> masks;
  DecodedFrame decoded;
  try {
    for (const auto& [frame, size] : frames) {
      masks.push_back(pack_frame(decoded, table.decode(frame, size, threshold, decoded), labeling));
    }
  } catch (const std::invalid_argument&) {
    if (masks.empty()) {
      throw;
    }
  }
  return masks;
}

std::pair<Index, Index> first_size(const HeldAnnotations& table) {
  DecodedFrame decoded;
  for (const Annotation& each : table.entries()) {
    if (each.mask.starts_with('{')) {
      if (const auto [height, width] = table.decode(each.frame, {}, no_threshold, decoded);
          height > 0) {
        return {height, width};
      }
    }
  }
  return {0, 0};
}

PairedAnnotations pair_annotations(const HeldAnnotations& reference, const py::sequence& items,
                                   const HeldAnnotations& prediction, const py::sequence& others,
                                   std::map<Label, Label> categories, double threshold) {
  PairedAnnotations paired{reference, prediction, {}, std::move(categories), threshold};
  for (std::size_t place = 0; place < items.size(); ++place) {
    const auto [frame, size] = to_frame(items[place]);
    const py::object other = others[place];
    paired.frames.push_back({frame, other.is_none() ? -1 : to_frame(other).first, size});
  }
  return paired;
}

const Topic annotations_topic([](py::module_& module) {
  py::class_<Labeling>(module, "Labeling")
      .def(py::init<bool, std::map<Label, Label>, Label>(), py::arg("by_category"),
           py::arg("labels"), py::arg("crowd") = 0);

  const auto none = py::none();
  py::class_<HeldAnnotations>(module, "Annotations")
      .def(py::init(&gather_annotations), py::arg("file"), py::arg("text"), py::arg("masks"),
           py::kw_only(), py::arg("frames") = none, py::arg("entries") = none,
           py::arg("categories") = none, py::arg("ids") = none, py::arg("confidences") = none,
           py::arg("areas") = none, py::arg("crowds") = none, py::arg("count") = 0)
      .def_static("from_mots",
                  [](const std::string& file, const py::object& text) {
                    auto [table, size] = read_mots_text(bytes_in(text), file);
                    return py::make_tuple(HeldAnnotations(std::move(table), text), size.height,
                                          size.width);
                  })
      .def("describe", [](const HeldAnnotations& self,
                          Index entry) { return self.describe({.mask = {}, .entry = entry}); })
      .def("frames",
           [](const HeldAnnotations& self) {
             return first_entries(self, true, [](const Annotation& each) { return each.frame; });
           })
      .def(
          "categories",
          [](const HeldAnnotations& self, bool crowds) {
            return first_entries(self, crowds, [](const auto& each) { return each.info.category; });
          },
          py::arg("crowds") = false)
      .def("track_categories",
           [](const HeldAnnotations& self) {
             std::set<std::pair<Label, Label>> pairs;
             for (const Annotation& each : self.entries()) {
               if (!each.info.crowd) {
                 pairs.emplace(each.info.id, each.info.category);
               }
             }
             return std::vector(pairs.begin(), pairs.end());
           })
      .def("first_crowd",
           [](const HeldAnnotations& self) {
             return first_entry(self, [](const Annotation& each) { return each.info.crowd; });
           })
      .def("without_mask",
           [](const HeldAnnotations& self) {
             std::vector<Index> entries;
             for (const Annotation& each : self.entries()) {
               if (each.mask.size() <= std::string_view("null").size()) {
                 entries.push_back(each.entry);
               }
             }
             return entries;
           })
      .def("first_polygon",
           [](const HeldAnnotations& self) {
             return first_entry(self, [&](const Annotation& each) {
               return self.form() == Annotations::Form::json && each.mask.starts_with('[');
             });
           })
      .def("confidences",
           [](const HeldAnnotations& self) {
             std::pair range{-no_threshold, no_threshold};
             for (const Annotation& each : self.entries()) {
               range = {std::min(range.first, each.info.confidence),
                        std::max(range.second, each.info.confidence)};
             }
             return range;
           })
      .def("__len__", [](const HeldAnnotations& self) { return self.entries().size(); })
      .def("first_size", first_size)
      .def("pack", pack_frames, py::arg("items"), py::arg("labeling"),
           py::arg("threshold") = no_threshold);

  py::class_<PairedAnnotations>(module, "PairedAnnotations")
      .def(py::init(&pair_annotations), py::keep_alive<1, 2>(), py::keep_alive<1, 4>());
});

} // namespace
} // namespace maskgauge::python
