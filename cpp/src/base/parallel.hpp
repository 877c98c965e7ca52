#pragma once

#include <maskgauge/view.hpp>

#include <functional>

namespace maskgauge::detail {

/// Throws unless `threads` is positive or all_threads.
void check_threads(int threads);

/// How many workers to start for `pixels` of work, where each must get `grain` to repay its start.
int workers_for(int threads, Index pixels, Index grain);

void run_on_threads(Index count, int workers, const std::function<void(int, Index)>& task);

/// Calls task(worker, index) for each index below `count`. Threads last for the call only, which
/// keeps fork safe. Of several exceptions, the one with the lowest index is rethrown.
template <class Task> void parallel_for(Index count, int workers, Task task) {
  if (workers > 1 && count > 1) {
    run_on_threads(count, workers, std::ref(task));
    return;
  }
  for (Index index = 0; index < count; ++index) {
    task(0, index);
  }
}

} // namespace maskgauge::detail
