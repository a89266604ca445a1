#pragma once

#include <stdexcept>
#include <string>

namespace reckon {

// A template that cannot be parsed or rendered. `what()` reads "line 3: CAUSE".
class TemplateError : public std::runtime_error {
 public:
  TemplateError(int line, const std::string& cause)
      : std::runtime_error("line " + std::to_string(line) + ": " + cause), line_(line) {}

  int line() const { return line_; }  // Counted from 1.
  std::string cause() const {
    const std::string text = what();
    return text.substr(text.find(' ', text.find(':')) + 1);
  }

 private:
  int line_;
};

namespace tmpl {

// What a function throws to fail the rendering. It leaves the engine as a TemplateError with the line of the call.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace tmpl
}  // namespace reckon
