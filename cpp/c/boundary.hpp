// What every function of the C interface needs: its arguments as C++, and exceptions as statuses.
#pragma once

#include <maskgauge/gauge.hpp>
#include <maskgauge/maskgauge.h>

#include <new>
#include <optional>
#include <stdexcept>
#include <string>

namespace maskgauge::c {

maskgauge_status failure(maskgauge_status status, const char* message,
                         maskgauge_error* error) noexcept;

template <class Work> maskgauge_status guarded(maskgauge_error* error, Work work) noexcept {
  try {
    work();
    return MASKGAUGE_OK;
  } catch (const std::invalid_argument& cause) {
    return failure(MASKGAUGE_BAD_INPUT, cause.what(), error);
  } catch (const std::bad_alloc&) {
    return failure(MASKGAUGE_OUT_OF_MEMORY, "out of memory", error);
  } catch (const std::exception& cause) {
    return failure(MASKGAUGE_FAILED, cause.what(), error);
  }
}

template <class T> T& required(T* pointer, const char* name) {
  if (pointer == nullptr) {
    throw std::invalid_argument(std::string(name) + " is NULL");
  }
  return *pointer;
}

/// Sets `*handle` to what `make` gives, or to null if that fails.
template <class Handle, class Make>
maskgauge_status create(Handle** handle, maskgauge_error* error, Make make) {
  return guarded(error, [&] {
    required(handle, "the place for the handle") = nullptr;
    *handle = new Handle{make()};
  });
}

AnyView to_view(const maskgauge_view* view, const char* name);
std::optional<AnyView> to_optional_view(const maskgauge_view* view, const char* name);
Options to_options(const maskgauge_options* options);
/// From text such as "overlap,surface:tolerance=2".
std::vector<Metric> to_metrics(const char* text);

} // namespace maskgauge::c
