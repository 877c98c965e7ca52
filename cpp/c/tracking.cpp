// Contrast, the shape filter and the monitor, for C.
#include "boundary.hpp"

#include <maskgauge/contrast.hpp>
#include <maskgauge/monitor.hpp>

using namespace maskgauge;
using namespace maskgauge::c;

struct maskgauge_filter {
  ShapeFilter core;
};

struct maskgauge_monitor {
  Monitor core;
};

namespace {

FilterInputs to_inputs(const maskgauge_view* image, const maskgauge_view* flow) {
  return {.image = to_optional_view(image, "image"), .flow = to_optional_view(flow, "flow")};
}

} // namespace

maskgauge_status maskgauge_contrast(const maskgauge_view* image, const maskgauge_view* mask,
                                    double margin, const maskgauge_options* options, double* beta,
                                    maskgauge_error* error) {
  return guarded(error, [&] {
    const ContrastOptions how{.margin = margin == 0 ? std::nullopt : std::optional(margin),
                              .threads = to_options(options).threads};
    required(beta, "beta") = bhattacharyya(to_view(image, "image"), to_view(mask, "mask"), how);
  });
}

maskgauge_status maskgauge_filter_new(double gain, maskgauge_filter** filter,
                                      maskgauge_error* error) {
  return create(filter, error, [&] { return gain < 0 ? ShapeFilter() : ShapeFilter(gain); });
}

void maskgauge_filter_free(maskgauge_filter* filter) { delete filter; }

maskgauge_status maskgauge_filter_update(maskgauge_filter* filter, const maskgauge_view* mask,
                                         const maskgauge_view* image, const maskgauge_view* flow,
                                         uint8_t* out, maskgauge_error* error) {
  return guarded(error, [&] {
    const AnyView measured = to_view(mask, "mask");
    const View result(&required(out, "out"), measured.shape);
    required(filter, "filter").core.update(measured, to_inputs(image, flow)).write_mask(result);
  });
}

maskgauge_status maskgauge_monitor_new(maskgauge_monitor** monitor, maskgauge_error* error) {
  return create(monitor, error, [] { return Monitor(); });
}

void maskgauge_monitor_free(maskgauge_monitor* monitor) { delete monitor; }

maskgauge_status maskgauge_monitor_update(maskgauge_monitor* monitor, const maskgauge_view* mask,
                                          const maskgauge_view* image, const maskgauge_view* flow,
                                          maskgauge_risk* risk, maskgauge_error* error) {
  return guarded(error, [&] {
    maskgauge_risk& out = required(risk, "risk");
    const Risk found =
        required(monitor, "monitor").core.update(to_view(mask, "mask"), to_inputs(image, flow));
    out = {found.risk, found.unsteadiness, found.beta, found.drift, found.fragmentation};
  });
}
