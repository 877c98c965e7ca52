// A long sequence's measurements wait until all its labels are known. As Python objects they would
// take four times the memory of their rows.
#include "convert.hpp"

#include <maskgauge/gauge.hpp>

namespace maskgauge::python {
namespace {

class Measurements {
public:
  explicit Measurements(const std::vector<Measurement>& frames) {
    for (const Measurement& frame : frames) {
      if (frame.values.size() != frame.labels.size() * frames.front().absent.size() ||
          frame.absent.size() != frames.front().absent.size()) {
        throw std::invalid_argument("the measurements must come from the same metrics");
      }
      append(frame);
    }
    values_.shrink_to_fit();
  }

  [[nodiscard]] Measurement at(std::size_t index) const {
    const auto& [first, rows, absent, diagonal] = frames_.at(index);
    const auto part = [first = first, rows = rows](const auto& all, std::size_t width) {
      const auto own = std::span(all).subspan(first * width, rows * width);
      return std::vector(own.begin(), own.end());
    };
    return {part(labels_, 1), part(present_, 1), part(values_, absent_[absent].size()),
            absent_[absent], diagonal};
  }

  [[nodiscard]] std::size_t size() const { return frames_.size(); }

private:
  void append(const Measurement& frame) {
    // The row of an absent object changes only with the frame's size.
    if (absent_.empty() || absent_.back() != frame.absent) {
      absent_.push_back(frame.absent);
    }
    frames_.emplace_back(labels_.size(), frame.labels.size(), absent_.size() - 1, frame.diagonal);
    labels_.insert(labels_.end(), frame.labels.begin(), frame.labels.end());
    present_.insert(present_.end(), frame.present.begin(), frame.present.end());
    values_.insert(values_.end(), frame.values.begin(), frame.values.end());
  }

  /// The first row, the number of rows, the index into `absent_`, and the diagonal.
  std::vector<std::tuple<std::size_t, std::size_t, std::size_t, double>> frames_;
  std::vector<Label> labels_;
  std::vector<std::uint8_t> present_;
  std::vector<double> values_;
  std::vector<std::vector<double>> absent_;
};

const Topic topic([](py::module_& module) {
  py::class_<Measurements>(module, "Measurements", "Measurements of one gauge, stored densely.")
      .def(py::init<const std::vector<Measurement>&>())
      .def("__len__", &Measurements::size)
      .def("__getitem__", &Measurements::at);
});

} // namespace
} // namespace maskgauge::python
