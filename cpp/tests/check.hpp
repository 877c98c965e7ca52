// The few assertions that the tests need. Unlike assert, they hold in release builds.
#pragma once

#include <cmath>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

#define CHECK(...) check::that(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_NEAR(got, expected, tolerance)                                                       \
  check::near(got, expected, tolerance, #got, __FILE__, __LINE__)
/// The expression throws std::invalid_argument, with `words` in its message.
#define CHECK_REFUSED(words, ...)                                                                  \
  check::refused([&] { static_cast<void>(__VA_ARGS__); }, words, __FILE__, __LINE__)

#define TEST(name)                                                                                 \
  static void name();                                                                              \
  static const check::Test name##_test(__FILE__, #name, name);                                     \
  static void name()

namespace check {

struct Test {
  Test(const char* source, const char* title, void (*body)()) noexcept
      : file(source), name(title), run(body), next(first) {
    first = this;
  }

  const char* file;
  const char* name;
  void (*run)();
  const Test* next;
  static inline const Test* first = nullptr;
};

inline void that(bool holds, std::string_view what, const char* file, int line) {
  if (!holds) {
    throw std::runtime_error(file + (":" + std::to_string(line)) + ": " + std::string(what));
  }
}

/// The tolerance is relative above 1, and absolute below.
inline void near(double got, double expected, double tolerance, std::string_view what,
                 const char* file, int line) {
  const double allowed = std::isinf(expected) ? 0 : tolerance * std::max(1.0, std::abs(expected));
  if (got == expected || std::abs(got - expected) <= allowed) {
    return;
  }
  std::ostringstream message;
  message.precision(12);
  message << what << " is " << got << ", not " << expected;
  that(false, message.str(), file, line);
}

template <class Call> void refused(Call call, std::string_view words, const char* file, int line) {
  std::string message = "nothing was thrown";
  try {
    call();
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  that(message.find(words) != std::string::npos, message, file, line);
}

} // namespace check
