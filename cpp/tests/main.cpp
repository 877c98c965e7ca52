// Runs every test, or those whose file or name contains the argument.
#include "check.hpp"

#include <maskgauge/runtime.hpp>

#include <cstdio>
#include <cstdlib>

int main(int count, char** arguments) {
  constexpr int skipped = 77;
  const char* level = std::getenv("MASKGAUGE_SIMD"); // NOLINT(concurrency-mt-unsafe)
  if (level != nullptr && maskgauge::simd_level() != level) {
    std::printf("this CPU has no %s\n", level);
    return skipped;
  }

  const std::string_view wanted = count > 1 ? arguments[1] : "";
  int passed = 0;
  int failed = 0;
  for (const check::Test* test = check::Test::first; test != nullptr; test = test->next) {
    if ((std::string(test->file) + " " + test->name).find(wanted) == std::string::npos) {
      continue;
    }
    try {
      test->run();
      ++passed;
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", test->name, error.what());
      ++failed;
    }
  }
  std::printf("%s: %d passed, %d failed\n", std::string(maskgauge::simd_level()).c_str(), passed,
              failed);
  return passed > 0 && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
