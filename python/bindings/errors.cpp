#include "convert.hpp"

namespace maskgauge::python {

py::object to_typed_error(const InputError& error) {
  constexpr std::array names{"InputError", "PairingError", "EncodingError", "OptionError"};
  const py::module_ errors = py::module_::import("maskgauge.errors");
  py::list remedies;
  for (const std::string& remedy : error.remedies()) {
    remedies.append(errors.attr("Remedy")(remedy));
  }
  return errors.attr(names.at(static_cast<std::size_t>(error.kind())))(error.cause(), *remedies);
}

void refuse_option(const std::string& cause, const std::string& remedy) {
  throw InputError(InputError::Kind::option, cause, {remedy});
}

namespace {

void set_typed_error(const InputError& error) {
  const py::object typed = to_typed_error(error);
  py::set_error(py::type::handle_of(typed), typed);
}

/// Whatever the core refuses is an InputError in Python.
void raise_typed_error(std::exception_ptr thrown) { // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) {
      std::rethrow_exception(thrown);
    }
  } catch (const InputError& error) {
    set_typed_error(error);
  } catch (const std::invalid_argument& error) {
    set_typed_error({InputError::Kind::other, error.what()});
  }
}

const Topic errors_topic([](py::module_& /*module*/) {
  py::register_local_exception_translator(raise_typed_error);
});

} // namespace
} // namespace maskgauge::python
