// Data goes to stdout. All else goes to stderr, which messages from any thread share with a progress bar.
#pragma once

#include <string_view>

#include "kernelc/diagnostic.hpp"

namespace kernelc::command {

/// Writes the text to stdout, and throws Error if that fails.
void print(std::string_view text);

/// Writes to stderr. `text` ends in a newline.
void say(std::string_view text);
void say(const Diagnostic& diagnostic);

/// Draws the bar, on a terminal only, once the job has proved to be long. A share of 1 removes it.
void show_progress(double share);

}  // namespace kernelc::command
