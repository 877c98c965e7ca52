// What bad input throws.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace maskgauge {

/// Input that cannot be used as it is. what() gives the cause, and then the remedies.
class InputError : public std::invalid_argument {
public:
  enum class Kind : std::uint8_t {
    other,
    pairing,  ///< the masks' shapes do not correspond
    encoding, ///< the values are not those of a mask or of labels
    option,   ///< an option's value is wrong, or does not suit the masks
  };

  InputError(Kind kind, std::string cause, std::vector<std::string> remedies = {});

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }
  [[nodiscard]] const std::vector<std::string>& remedies() const { return remedies_; }
  /// The same error, with the place where it arose before its cause.
  [[nodiscard]] InputError within(const std::string& place) const;

private:
  Kind kind_;
  std::string cause_;
  std::vector<std::string> remedies_;
};

} // namespace maskgauge
