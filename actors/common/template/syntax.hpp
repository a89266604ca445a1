// A parsed template. Names and text are views of `Program::source`.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/common/template/value.hpp"

namespace reckon::tmpl {

struct Pipeline;

struct Operand {
  enum class Form : std::uint8_t { constant, nil, dot, variable, function, group };

  Form form = Form::dot;
  int line = 1;
  std::string_view text;  // Its first token: the name of a variable or function.
  Value constant;
  const Function* function = nullptr;
  std::unique_ptr<Pipeline> group;
  std::vector<std::string_view> fields;  // Taken from it in turn: `.a.b` is the dot with two fields.
};

using Command = std::vector<Operand>;  // What to call or read, and then its arguments.

struct Pipeline {
  std::vector<std::string_view> variables;  // Receive its value; two only in a `range`.
  bool assigns = false;                     // `=` rather than `:=`.
  std::vector<Command> commands;
};

struct Node;
using Block = std::vector<Node>;

struct Branch {
  Pipeline subject;
  Block body;
};

struct Node {
  enum class Form : std::uint8_t { text, action, if_, with, range, break_, continue_, include };

  Form form = Form::text;
  int line = 1;
  std::string_view text;
  std::string name;              // Of the template to include.
  Pipeline pipeline;             // An action's, or the data of an include.
  std::vector<Branch> branches;  // One, and another for each `else if` or `else with`.
  Block otherwise;
};

struct Program {
  std::string source;
  std::map<std::string, Block, std::less<>> templates;
  const Block* main = nullptr;
};

}  // namespace reckon::tmpl
