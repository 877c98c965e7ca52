#include <maskgauge/runtime.hpp>

#include "base/kernels/dispatch.hpp"

#include <xsimd/config/xsimd_cpuid.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace maskgauge {
namespace {

#ifdef MASKGAUGE_X86
constexpr std::array<std::string_view, 3> level_names{"sse2", "avx2", "avx512"};
#else
constexpr std::array<std::string_view, 1> level_names{"neon"};
#endif

std::string_view environment(const char* name) {
  const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): we never set one
  return value != nullptr ? value : "";
}

/// The smallest CPU quota of this process's control group and its ancestors, in CPUs.
double cpu_quota() {
  double least = std::numeric_limits<int>::max();
  const auto limit = [&](std::istream& quota_file, std::istream& period_file) {
    double quota = 0;
    double period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
      least = std::min(least, quota / period);
    }
  };
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":cpu,") == std::string::npos &&
        line.find("cpu:") == std::string::npos) {
      continue;
    }
    for (std::string path = line.substr(std::min(line.find('/'), line.size()));;
         path.erase(path.rfind('/'))) {
      if (unified) {
        std::ifstream both("/sys/fs/cgroup" + path + "/cpu.max");
        limit(both, both);
      } else {
        std::ifstream quota("/sys/fs/cgroup/cpu" + path + "/cpu.cfs_quota_us");
        std::ifstream period("/sys/fs/cgroup/cpu" + path + "/cpu.cfs_period_us");
        limit(quota, period);
      }
      if (path.empty()) {
        break;
      }
    }
  }
  return least;
}

int allowed_cpus() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

} // namespace

int default_threads() {
  const std::string_view asked = environment("MASKGAUGE_THREADS");
  if (asked.empty()) {
    static const int quota = static_cast<int>(std::ceil(cpu_quota()));
    return std::max(1, std::min(allowed_cpus(), quota));
  }
  int threads = 0;
  const char* end = std::from_chars(asked.data(), asked.data() + asked.size(), threads).ptr;
  if (end != asked.data() + asked.size() || threads < 1) {
    throw std::invalid_argument("MASKGAUGE_THREADS is '" + std::string(asked) +
                                "'; set it to a positive whole number, or unset it");
  }
  return threads;
}

std::vector<std::string_view> simd_levels() {
  std::size_t count = 1;
#ifdef MASKGAUGE_X86
  const auto cpu = xsimd::available_architectures();
  count = cpu.avx2 == 0 ? 1 : cpu.avx512bw == 0 ? 2 : 3;
#endif
  return {level_names.begin(), level_names.begin() + count};
}

std::string_view simd_level() {
  return level_names.at(static_cast<std::size_t>(detail::active_level()));
}

detail::Level detail::active_level() {
  static const Level level = [] {
    const std::string_view asked = environment("MASKGAUGE_SIMD");
    const auto place =
        static_cast<std::size_t>(std::ranges::find(level_names, asked) - level_names.begin());
    if (!asked.empty() && place == level_names.size()) {
      std::string known;
      for (const std::string_view name : level_names) {
        known += std::string(name) + ", ";
      }
      throw std::invalid_argument("MASKGAUGE_SIMD is '" + std::string(asked) +
                                  "'; set it to one of " + known + "or unset it");
    }
    return static_cast<Level>(std::min(place, simd_levels().size() - 1));
  }();
  return level;
}

} // namespace maskgauge
