#include "scoring/workspace.hpp"

#include "scoring/frame.hpp"

namespace maskgauge {
using namespace detail;

Workspace::Workspace() = default;
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

FrameScratch& Workspace::scratch() {
  if (!scratch_) {
    scratch_ = std::make_unique<FrameScratch>();
  }
  return *scratch_;
}

Workspace& detail::workspace_for(const Dims& shape, Workspace& temporary) {
  double pixels = 1;
  for (const Index length : shape) {
    pixels *= static_cast<double>(length);
  }
  thread_local Workspace kept;
  return pixels <= most_pixels_kept ? kept : temporary;
}

} // namespace maskgauge
