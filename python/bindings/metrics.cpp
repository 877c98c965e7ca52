#include "metrics.hpp"

namespace maskgauge::python {
namespace {

std::string repr_of(py::handle object) { return py::repr(object).cast<std::string>(); }

Family to_family(py::handle name) {
  // With escapes, so that an unknown name can be shown in a terminal.
  return family_named(py::str(name).attr("encode")("unicode_escape").cast<std::string>());
}

void parse(py::handle value, const char* name, double& out) { out = to_number(value, name); }

void parse(py::handle value, const char* name, std::optional<double>& out) {
  out = value.is_none() ? std::nullopt : std::optional(to_number(value, name));
}

void parse(py::handle value, const char* name, bool& out) {
  out = value.equal(py::bool_(true));
  if (!out && !value.equal(py::bool_(false))) {
    wrong_type(name, "True or False", value);
  }
}

/// From a mapping, whose keys are text after a trip through JSON, or from pairs.
void parse(py::handle value, const char* name, std::map<Label, double>& out) {
  if (!py::isinstance<py::iterable>(value) || py::isinstance<py::str>(value)) {
    wrong_type(name, "a mapping from labels to numbers", value);
  }
  for (const py::handle item : py::hasattr(value, "items") ? value.attr("items")() : value) {
    if (!py::isinstance<py::sequence>(item) || py::len(item) != 2) {
      wrong_type(name, "a mapping from labels to numbers", value);
    }
    py::object label = item[py::int_(0)];
    if (py::isinstance<py::str>(label) &&
        label.attr("removeprefix")("-").attr("isdecimal")().cast<bool>()) {
      label = py::int_(label);
    }
    out[to_integer(label, "each label of " + std::string(name))] =
        to_number(item[py::int_(1)], name);
  }
}

/// As pairs, which JSON keeps as they are.
py::object plain(const std::map<Label, double>& values) {
  py::list pairs;
  for (const auto& [label, value] : values) {
    pairs.append(py::list(py::make_tuple(label, value)));
  }
  return pairs;
}
py::object plain(Normalization normalization) {
  return py::str(normalization == Normalization::object ? "object" : "paper");
}
py::object plain(const auto& value) { return py::cast(value); }

void parse(py::handle value, const char* name, Normalization& out) {
  out = value.equal(plain(Normalization::paper)) ? Normalization::paper : Normalization::object;
  if (!value.equal(plain(out))) {
    refuse_option(std::string(name) + " is " + repr_of(value), "choose 'object' or 'paper'");
  }
}

template <class M, class Visit> void for_each_parameter(M& metric, Visit visit) {
  std::visit([&](auto& family) { family.parameters(family, visit); }, metric.family);
}

Metric to_metric(py::handle entry) {
  if (py::isinstance<py::str>(entry)) {
    return {to_family(entry)};
  }
  if (!py::isinstance<py::dict>(entry)) {
    wrong_type("each of metrics", "a family's name, or an object such as Perceptual()", entry);
  }
  const py::dict given = entry.attr("copy")();
  const py::object pop = given.attr("pop");
  Metric metric{to_family(pop("family", py::none()))};
  const py::object suffix = pop("suffix", "");
  if (!py::isinstance<py::str>(suffix)) {
    wrong_type("suffix", "a string", suffix);
  }
  metric.suffix = suffix.cast<std::string>();
  for_each_parameter(metric, [&](const char* name, auto& parameter) {
    if (given.contains(name)) {
      parse(pop(name), name, parameter);
    }
  });
  if (!given.empty()) {
    refuse_option(std::string(name_of(metric.family)) + " has no parameter " +
                      repr_of(given.begin()->first),
                  "its settings are " + repr_of(to_settings(metric)));
  }
  return metric;
}

} // namespace

std::vector<Metric> to_metrics(py::handle metrics) {
  if (metrics.is_none()) {
    return listed({});
  }
  if (!py::isinstance<py::iterable>(metrics)) {
    wrong_type("metrics", "a list of families, such as ['overlap', Perceptual()]", metrics);
  }
  std::vector<Metric> list;
  std::vector<bool> only_a_score;
  for (const py::handle entry : metrics) {
    list.push_back(to_metric(entry));
    const bool bare = py::isinstance<py::str>(entry) || py::len(entry) == 1;
    const py::handle name =
        py::isinstance<py::str>(entry) ? entry : PyDict_GetItemString(entry.ptr(), "family");
    only_a_score.push_back(bare && !name.equal(py::str(name_of(list.back().family))));
  }
  // A score's name adds nothing if another entry gives that score.
  for (std::size_t index = list.size(); index-- > 0;) {
    const auto gives_it = [&](const Metric& other) {
      return other.family.index() == list[index].family.index() && other.suffix.empty();
    };
    if (only_a_score[index] && std::ranges::count_if(list, gives_it) > 1) {
      list.erase(list.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
  return list;
}

py::dict to_settings(const Metric& metric) {
  py::dict settings;
  settings["family"] = name_of(metric.family);
  settings["suffix"] = metric.suffix;
  for_each_parameter(metric,
                     [&](const char* name, const auto& value) { settings[name] = plain(value); });
  return settings;
}

} // namespace maskgauge::python
