#include "convert.hpp"

#include <maskgauge/detection_scorer.hpp>

#include <deque>

namespace maskgauge::python {
namespace {

/// Calls visit(name, member), where member(instance) is that column's value.
template <class Visit> void for_each_instance_column(bool boundary, Visit visit) {
  visit("image", [](auto& each) -> auto& { return each.image; });
  visit("category", [](auto& each) -> auto& { return each.category; });
  visit("id", [](auto& each) -> auto& { return each.id; });
  visit("partner", [](auto& each) -> auto& { return each.partner; });
  visit("rank", [](auto& each) -> auto& { return each.rank; });
  visit("confidence", [](auto& each) -> auto& { return each.confidence; });
  visit("matched", [](auto& each) -> auto& { return each.mask.matched; });
  visit("ignored", [](auto& each) -> auto& { return each.mask.ignored; });
  if (boundary) {
    visit("boundary_matched", [](auto& each) -> auto& { return each.boundary.matched; });
    visit("boundary_ignored", [](auto& each) -> auto& { return each.boundary.ignored; });
  }
}

template <class Member>
using ValueOf = std::remove_cvref_t<std::invoke_result_t<Member, RankedInstance&>>;
template <class Member>
using StoredAs = std::conditional_t<std::is_floating_point_v<ValueOf<Member>>, double, Index>;

py::dict instance_columns(const DetectionScorer& scorer) {
  const std::span instances = scorer.instances();
  py::dict columns;
  for_each_instance_column(scorer.options().boundary.has_value(),
                           [&]<class Member>(const char* name, Member member) {
                             Numbers<StoredAs<Member>> column(std::ssize(instances));
                             StoredAs<Member>* out = column.mutable_data();
                             for (const RankedInstance& each : instances) {
                               *out++ = static_cast<StoredAs<Member>>(member(each));
                             }
                             columns[name] = column;
                           });
  return columns;
}

std::vector<RankedInstance> to_instances(const py::dict& columns) {
  std::vector<RankedInstance> instances(py::len(columns["image"]));
  for_each_instance_column(
      columns.contains("boundary_matched"), [&]<class Member>(const char* name, Member member) {
        const auto column = columns[name].template cast<Numbers<StoredAs<Member>>>();
        if (column.size() != std::ssize(instances)) {
          throw std::invalid_argument("the columns of the instances differ in length");
        }
        const StoredAs<Member>* value = column.data();
        for (RankedInstance& each : instances) {
          member(each) = static_cast<ValueOf<Member>>(*value++);
        }
      });
  return instances;
}

/// The overall figures, and (label, references, detections, figures) for each category.
py::tuple detection_figures(const py::dict& columns, bool boundary, py::handle threads) {
  const std::vector<RankedInstance> instances = to_instances(columns);
  const int most_threads = to_threads(threads);
  DetectionSummary summary;
  {
    const Unlocked unlocked;
    summary = summarize_detections(
        instances, boundary ? &RankedInstance::boundary : &RankedInstance::mask, most_threads);
  }
  py::list categories;
  for (const auto& [label, references, detections, scores] : summary.categories) {
    categories.append(py::make_tuple(label, references, detections, scores.values));
  }
  return py::make_tuple(summary.overall.values, categories);
}

DetectionOptions detection_options(bool videos, std::optional<double> boundary_width) {
  DetectionOptions options = videos ? DetectionOptions::youtube_vis() : DetectionOptions{};
  if (boundary_width) {
    options.boundary = BoundaryIou{*boundary_width};
  }
  return options;
}

/// (category, confidence, area, crowd) for each mask.
using InstanceRows = std::vector<std::tuple<Label, double, double, bool>>;

class HeldInstances {
public:
  HeldInstances(const py::list& masks, const InstanceRows& rows, const std::string& noun) {
    for (const py::handle mask : masks) {
      names_.push_back(noun + " " + std::to_string(names_.size()));
      held_.emplace_back(mask, names_.back().c_str());
    }
    for (const auto& [category, confidence, area, crowd] : rows) {
      infos_.push_back({category, confidence, area, crowd, std::ssize(infos_)});
    }
  }

  /// Needs no GIL.
  DetectionScorer::Instances read() {
    for (std::size_t place = 0; place < held_.size(); ++place) {
      runs_.push_back(to_runs(held_[place], names_[place]));
    }
    return {runs_, infos_};
  }

private:
  std::vector<std::string> names_;
  std::deque<HeldMask> held_;
  std::vector<InstanceInfo> infos_;
  std::vector<RunMask> runs_;
};

const Topic detections_topic([](py::module_& module) {
  module.attr("DETECTION_FIGURES") = py::tuple(py::cast(DetectionScores::names));
  module.def("detection_figures", detection_figures, py::arg("columns"),
             py::arg("boundary") = false, py::arg("threads") = 1);

  py::class_<DetectionScorer>(module, "DetectionScorer")
      .def(py::init([](bool videos, std::optional<double> boundary_width) {
        return DetectionScorer(detection_options(videos, boundary_width));
      }))
      .def("restore",
           [](DetectionScorer& self, const py::dict& columns, std::set<Index> images) {
             self = DetectionScorer(self.options(), to_instances(columns), std::move(images));
           })
      .def("update",
           [](DetectionScorer& self, const py::list& references, const InstanceRows& reference_rows,
              const py::list& detections, const InstanceRows& detection_rows,
              std::optional<Index> image) {
             HeldInstances first(references, reference_rows, "reference");
             HeldInstances second(detections, detection_rows, "prediction");
             const Unlocked unlocked;
             const DetectionScorer::Instances truth = first.read();
             self.update(truth, second.read(), image);
           })
      .def(
          "update_images",
          [](DetectionScorer& self, const PairedAnnotations& paired,
             const std::vector<Index>& images,
             int threads) { self.update_images(paired, images, threads); },
          py::call_guard<Unlocked>())
      .def("update_video", &DetectionScorer::update_video, py::call_guard<Unlocked>())
      .def("merge", &DetectionScorer::merge)
      .def("columns", instance_columns)
      .def("images", &DetectionScorer::images);
});

} // namespace
} // namespace maskgauge::python
