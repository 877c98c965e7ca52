// Families and their parameters, from text.
#include "boundary.hpp"

#include <locale>
#include <sstream>

namespace maskgauge::c {
namespace {

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream >> std::ws, part, separator);) {
    parts.push_back(part);
  }
  return parts;
}

/// Returns whether the text is a value of that type.
template <class T> bool parse(const std::string& text, T& out) {
  if constexpr (std::is_same_v<T, Normalization>) {
    out = text == "paper" ? Normalization::paper : Normalization::object;
    return text == "paper" || text == "object";
  } else if constexpr (std::is_same_v<T, std::optional<double>>) {
    return parse(text, out.emplace());
  } else if constexpr (std::is_arithmetic_v<T>) {
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    return stream >> std::boolalpha >> out && stream.peek() == std::char_traits<char>::eof();
  } else {
    return false;
  }
}

void set_parameter(Metric& metric, const std::string& setting) {
  const std::size_t equals = setting.find('=');
  const std::string name = setting.substr(0, equals);
  const std::string value = equals == std::string::npos ? "" : setting.substr(equals + 1);
  if (name == "suffix") {
    metric.suffix = value;
    return;
  }
  bool set = false;
  std::string known;
  const auto try_parameter = [&](const char* own, auto& parameter) {
    set = set || (name == own && parse(value, parameter));
    known += std::string(own) + ", ";
  };
  std::visit([&](auto& family) { family.parameters(family, try_parameter); }, metric.family);
  if (!set) {
    throw std::invalid_argument("cannot set '" + setting + "'; give a number, true or false for " +
                                known + "or a suffix");
  }
}

} // namespace

std::vector<Metric> to_metrics(const char* text) {
  if (text == nullptr) {
    return listed({});
  }
  std::vector<Metric> metrics;
  for (const std::string& entry : split(text, ',')) {
    const std::vector<std::string> parts = split(entry, ':');
    metrics.push_back({family_named(parts.front())});
    for (const std::string& setting : std::span(parts).subspan(1)) {
      set_parameter(metrics.back(), setting);
    }
  }
  return metrics;
}

} // namespace maskgauge::c
