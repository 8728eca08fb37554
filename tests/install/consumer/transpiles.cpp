#include <kernelc/transpiler.hpp>

int main() {
  const kernelc::Script script({{"copy.js", "function copy(data) { return data[this.thread.x]; }"}});
  const kernelc::Shader shader = kernelc::compile(script, script.find(), {.signature = {.grid_rank = 1}});
  return shader.text.find("user_data") != std::string::npos ? 0 : 1;
}
