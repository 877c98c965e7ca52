// Usage: consumer HEIGHT WIDTH < BYTES, where the bytes are a reference, a prediction, and so on.
#include <iostream>
#include <string>

void print_scores(std::istream& frames, int height, int width);

int main(int count, char** arguments) try {
  if (count != 3) {
    return 2;
  }
  print_scores(std::cin, std::stoi(arguments[1]), std::stoi(arguments[2]));
} catch (const std::invalid_argument& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
