// Counts every operator new of the program, and makes a chosen one fail.
#pragma once

#include <atomic>

namespace allocations {

inline std::atomic<long> made = 0;
/// The value of `made` at which one allocation throws std::bad_alloc.
inline std::atomic<long> failing = -1;

} // namespace allocations
