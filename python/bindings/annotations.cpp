#include "convert.hpp"

#include <maskgauge/annotations.hpp>

#include <set>
#include <unordered_map>

namespace maskgauge::python {
namespace {

constexpr Index no_frame = std::numeric_limits<Index>::min();

/// Entries, and the file's text that they point into.
struct HeldAnnotations : Annotations {
  HeldAnnotations(Annotations annotations, py::object owner)
      : Annotations(std::move(annotations)), text(std::move(owner)) {}
  py::object text;
};

/// The values of one field, an entry at a time: any iterable, or (entries, name) for an attribute
/// of a list of structs. A file has hundreds of thousands, so this goes around pybind11's casters.
/// None stands for the default, as a value or as the whole field.
class FieldValues {
public:
  explicit FieldValues(py::handle values) {
    if (py::isinstance<py::tuple>(values)) {
      entries_ = values[py::int_(0)].cast<py::list>();
      if (!entries_.empty()) {
        slot_ = py::type::of(entries_[0]).attr(values[py::int_(1)]);
        get_ = Py_TYPE(slot_.ptr())->tp_descr_get;
      }
    } else if (!values.is_none()) {
      iterator_ = py::iter(values);
    }
  }

  /// Null after the last.
  py::object next() {
    PyObject* value = nullptr;
    if (get_ != nullptr && place_ < PyList_GET_SIZE(entries_.ptr())) {
      value = get_(slot_.ptr(), PyList_GET_ITEM(entries_.ptr(), place_++), nullptr);
    } else if (iterator_) {
      value = PyIter_Next(iterator_.ptr());
    } else {
      return {};
    }
    if (value == nullptr && PyErr_Occurred() != nullptr) {
      throw py::error_already_set();
    }
    return py::reinterpret_steal<py::object>(value);
  }

  template <class T> void next(T& out) {
    if (const py::object value = next(); value && !value.is_none()) {
      out = number<T>(value.ptr());
    }
  }

  template <class T> static T number(PyObject* value) {
    std::conditional_t<std::is_same_v<T, double>, double, long long> read{};
    if constexpr (std::is_same_v<T, double>) {
      read = PyFloat_AsDouble(value);
    } else if constexpr (std::is_same_v<T, bool>) {
      read = PyObject_IsTrue(value);
    } else {
      read = PyLong_AsLongLong(value);
    }
    if (read == -1 && PyErr_Occurred() != nullptr) {
      throw py::error_already_set();
    }
    return static_cast<T>(read);
  }

private:
  py::object iterator_;
  py::list entries_;
  py::object slot_;
  descrgetfunc get_ = nullptr;
  Py_ssize_t place_ = 0;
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

/// With a `length`, each entry is a track that has so many masks and areas, one for each frame.
HeldAnnotations gather_annotations(const std::string& file, const py::object& text,
                                   py::handle masks, py::handle frames, py::handle entries,
                                   py::handle categories, py::handle ids, py::handle confidences,
                                   py::handle areas, py::handle boxes, py::handle crowds,
                                   std::size_t count, std::optional<std::size_t> length) {
  const std::string_view whole = bytes_in(text);
  const auto next_view = [&](FieldValues& values) {
    const py::object value = values.next();
    const std::string_view view = value ? bytes_in(value) : std::string_view();
    if (!view.empty() && (std::less{}(view.data(), whole.data()) ||
                          std::less{}(whole.data() + whole.size(), view.data() + view.size()))) {
      throw std::invalid_argument("each mask and box must be a view of the text");
    }
    return view;
  };
  FieldValues mask(masks), frame(frames), entry(entries), category(categories), id(ids),
      confidence(confidences), area(areas), box(boxes), crowd(crowds);
  std::vector<Annotation> listed(count * length.value_or(1));
  for (std::size_t place = 0; place < count; ++place) {
    Annotation each{.mask = {}, .entry = static_cast<Index>(place) + 1};
    each.info.id = each.entry;
    entry.next(each.entry);
    id.next(each.info.id);
    category.next(each.info.category);
    confidence.next(each.info.confidence);
    crowd.next(each.info.crowd);
    if (const py::object number = frame.next()) {
      each.frame = FieldValues::number<Index>(number.ptr());
    }
    each.box = next_view(box);
    for (std::size_t time = 0; time < length.value_or(1); ++time, ++each.frame) {
      each.mask = next_view(mask);
      // In a track's areas, null is a frame without the object.
      each.info.area = length && !areas.is_none() ? 0 : each.info.area;
      area.next(each.info.area);
      listed[time * count + place] = each;
    }
  }
  return {{std::move(listed), Annotations::Form::json, file}, text};
}

/// For each value of a field, the first entry that has it.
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
std::pair<Index, FrameSize> to_frame_entry(py::handle item) {
  const auto fields = item.cast<py::tuple>();
  return {fields[0].cast<Index>(), {fields[1].cast<Index>(), fields[2].cast<Index>()}};
}

/// Stops before a bad frame, unless that is the first.
std::vector<PackedMask> pack_frames(const HeldAnnotations& table, const py::sequence& items,
                                    const Labeling& labeling, double threshold) {
  std::vector<std::pair<Index, FrameSize>> frames;
  for (const py::handle item : items) {
    frames.push_back(to_frame_entry(item));
  }
  const Unlocked unlocked;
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
                                   std::map<Label, Label> categories, double threshold,
                                   double reference_threshold) {
  PairedAnnotations paired{reference, prediction,         {}, std::move(categories),
                           threshold, reference_threshold};
  for (std::size_t place = 0; place < items.size(); ++place) {
    const auto [frame, size] = to_frame_entry(items[place]);
    const py::object other = others[place];
    paired.frames.push_back(
        {frame, other.is_none() ? no_frame : to_frame_entry(other).first, size});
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
           py::arg("areas") = none, py::arg("boxes") = none, py::arg("crowds") = none,
           py::arg("count") = 1, py::arg("length") = none)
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
