#include <maskgauge/metrics.hpp>

#include <maskgauge/errors.hpp>

namespace maskgauge {
namespace {

template <class... F> std::vector<Family> defaults_of(const std::variant<F...>& /*any*/) {
  return {F{}...};
}

bool has_score(const Family& family, std::string_view name) {
  bool found = false;
  const auto search = [&]<class F>(const F& /*family*/) {
    const typename F::Scores scores{};
    F::Scores::fields(scores, [&](const char* score, const auto&... /*rest*/) {
      found = found || name == score;
    });
  };
  std::visit(search, family);
  return found;
}

} // namespace

std::vector<Metric> listed(const Metrics& metrics) {
  std::vector<Metric> list;
  const auto add = [&](const auto& slot) {
    if (slot) {
      list.push_back({*slot});
    }
  };
  std::apply([&](const auto&... slots) { (add(slots), ...); }, Metrics::slots(metrics));
  return list.empty() ? std::vector<Metric>{{Overlap{}}, {Perceptual{}}} : list;
}

const char* name_of(const Family& family) {
  return std::visit([]<class F>(const F& /*family*/) { return F::name; }, family);
}

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const Family& family : defaults_of(Family{})) {
    names.emplace_back(name_of(family));
  }
  return names;
}

Family family_named(std::string_view name) {
  const std::vector<Family> families = defaults_of(Family{});
  std::string known;
  for (const Family& family : families) {
    if (name == name_of(family)) {
      return family;
    }
    known += (known.empty() ? "" : ", ") + std::string(name_of(family));
  }
  for (const Family& family : families) {
    if (has_score(family, name)) {
      return family;
    }
  }
  throw InputError(InputError::Kind::option,
                   "metrics names the unknown family '" + std::string(name) + "'",
                   {"choose from " + known});
}

} // namespace maskgauge
