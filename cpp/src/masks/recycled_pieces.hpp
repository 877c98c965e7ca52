// A run over files makes and drops masks by the batch. The system would take their memory back each
// time, and faulting it in again costs a fifth as much as decoding does.
#pragma once

#include "masks/pieces.hpp"

#include <memory>

namespace maskgauge::detail {

/// Empty, with room for `count` pieces; in the memory of one that this thread made earlier and that
/// nothing uses any more, if there is one. A thread keeps at most 16 MiB for that.
std::shared_ptr<Pieces> recycled_pieces(const Dims& shape, const Axes& order, std::size_t count);

} // namespace maskgauge::detail
