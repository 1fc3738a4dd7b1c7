// Words, as the calls that start a program take them.
#pragma once

#include <string>
#include <vector>

namespace lowtide::tools {

/// It points into `words`.
inline std::vector<char*> as_argv(std::vector<std::string>& words) {
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  return argv;
}

}  // namespace lowtide::tools
