#include <maskgauge/errors.hpp>

namespace maskgauge {
namespace {

std::string joined(std::string text, const std::vector<std::string>& remedies) {
  for (const std::string& remedy : remedies) {
    text += (&remedy == remedies.data() ? "; " : ", or ") + remedy;
  }
  return text;
}

} // namespace

InputError::InputError(Kind kind, std::string cause, std::vector<std::string> remedies)
    : std::invalid_argument(joined(cause, remedies)), kind_(kind), cause_(std::move(cause)),
      remedies_(std::move(remedies)) {}

InputError InputError::within(const std::string& place) const {
  return {kind_, place + ": " + cause_, remedies_};
}

} // namespace maskgauge
