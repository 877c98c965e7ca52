#include <maskgauge/laplace.hpp>

#include "pair.hpp"

namespace maskgauge::detail {

template <> void check(const Laplace& /*family*/) {}

template <> LaplaceScores measure(const Laplace& /*family*/, Pair& /*pair*/) {
  throw std::logic_error("the laplace family is not available in this build");
}

} // namespace maskgauge::detail
