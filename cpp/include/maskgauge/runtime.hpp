// What the library takes from the machine: its instruction set and its threads.
#pragma once

#include <string_view>
#include <vector>

namespace maskgauge {

/// Pass as a thread count to get default_threads().
inline constexpr int all_threads = 0;

/// MASKGAUGE_THREADS, else the CPUs that this process may use (affinity and cgroup quota).
int default_threads();

/// The instruction sets of this build that this CPU runs, lowest first.
std::vector<std::string_view> simd_levels();

/// The one in use: the highest, unless MASKGAUGE_SIMD named a lower one at the first call.
std::string_view simd_level();

} // namespace maskgauge
