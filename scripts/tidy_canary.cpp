// Faults that scripts/tidy must find. Nothing builds this file.
#include <string>
#include <utility>

namespace canary {

template <class Text>
std::size_t in_an_instantiation(Text text) {
  const Text other = std::move(text);
  return text.size() + other.size();  // expect: bugprone-use-after-move
}

std::size_t with_a_system_type(std::string text) {  // expect: performance-unnecessary-value-param
  return in_an_instantiation(text);
}

int on_one_path(bool empty) {
  const int count = empty ? 0 : 2;
  return 4 / count;  // expect: clang-analyzer-core.DivideZero
}

}  // namespace canary
