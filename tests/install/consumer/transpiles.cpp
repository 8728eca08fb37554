#include <kernelc/transpiler.hpp>

int main() {
  const kernelc::Script script({{"copy.js", "function copy(data) { return data[this.thread.x]; }"}});
  return kernelc::compile(script, script.find(), {}).text.find("user_data") != std::string::npos ? 0 : 1;
}
