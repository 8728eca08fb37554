// Errors, warnings and remarks as data. They become text only at the edge, in render().
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace kernelc {

/// The base of every exception that kernelc throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A place in a user's file. Lines and columns count from 1, and columns count characters. Line 0 is no place.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;
  int length = 0;          ///< Characters to underline, on this line.
  std::string excerpt;     ///< The line's text, or a window of a very long line.
  int excerpt_column = 1;  ///< The column at which `excerpt` starts.
};

enum class Severity { error, warning, remark };

struct Note {
  Location location;
  std::string message;
};

struct Diagnostic {
  Severity severity = Severity::error;
  Location location;
  std::string message;
  std::string help;  ///< What to write instead.
  std::vector<Note> notes;
};

/// "file:line:column: error: message", the excerpt, the notes and the help, each line ending in a newline.
std::string render(const Diagnostic& diagnostic);

/// An error with places in the user's source. what() is the rendered diagnostics.
class SourceError : public Error {
 public:
  explicit SourceError(std::vector<Diagnostic> diagnostics);
  [[nodiscard]] const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

 private:
  std::vector<Diagnostic> diagnostics_;
};

/// The source cannot be given its meaning.
class CompileError : public SourceError {
 public:
  using SourceError::SourceError;
};

/// A fault of kernelc's own, never the user's.
class InternalError : public Error {
 public:
  explicit InternalError(const std::string& what) : Error("this is a bug in kernelc: " + what) {}
};

}  // namespace kernelc
