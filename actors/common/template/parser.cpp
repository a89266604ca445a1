#include "actors/common/template/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "actors/common/template/builtins.hpp"
#include "actors/common/template/error.hpp"
#include "actors/common/template/lexer.hpp"
#include "actors/common/template/limits.hpp"
#include "actors/common/template/literal.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl {
namespace {

bool is_blank(const Block& block) {
  return std::all_of(block.begin(), block.end(), [](const Node& node) {
    return node.form == Node::Form::text && node.text.find_first_not_of(" \t\r\n\v\f") == std::string_view::npos;
  });
}

bool is_keyword(std::string_view word) {
  constexpr std::string_view keywords[] = {"block", "break", "continue", "define",   "else",
                                           "end",   "if",    "range",    "template", "with"};
  return std::find(std::begin(keywords), std::end(keywords), word) != std::end(keywords);
}

// A constant, `nil` or the bare dot, which can be given neither fields nor a piped value.
bool is_inert(const Operand& operand) {
  return operand.form == Operand::Form::constant || operand.form == Operand::Form::nil || operand.text == ".";
}

// What is visible at a point of one named template.
class Scope {
 public:
  bool has(std::string_view variable) const { return variable == "$" || names_.contains(variable); }
  void declare(std::string_view variable) {
    if (names_.insert(variable).second) order_.push_back(variable);
  }
  std::size_t mark() const { return order_.size(); }
  void forget_since(std::size_t mark) {
    for (; order_.size() > mark; order_.pop_back()) names_.erase(order_.back());
  }

  int loops = 0;

 private:
  std::set<std::string_view> names_;
  std::vector<std::string_view> order_;
};

class Parser {
 public:
  Parser(Program& program, const Functions& functions)
      : program_(program), functions_(functions), tokens_(tokenize(program.source)) {}

  void run(std::string_view name) {
    Block main;
    while (peek().type != Token::Type::end) {
      if (at_action("define")) {
        position_ += 2;
        const std::string defined = template_name();
        expect_close();
        definition(defined);
      } else {
        main.push_back(node());
      }
    }
    program_.main = &define(std::string(name), std::move(main));
  }

 private:
  // A blank definition gives way to any other, before or after it.
  const Block& define(const std::string& name, Block body) {
    Block& known = program_.templates[name];
    const bool blank = is_blank(body);
    if (!settled_.contains(&known)) {
      known = std::move(body);
      if (!blank) settled_.insert(&known);
    } else if (!blank) {
      fail("the template " + excerpt(name) + " is defined twice");
    }
    return known;
  }

  void definition(const std::string& name) {
    const int line = peek().line;
    Scope outer = std::exchange(scope_, {});
    Block body = block();
    expect_end(line);
    scope_ = std::move(outer);
    define(name, std::move(body));
  }

  // Stops before `{{else` or `{{end`, or at the end of the source.
  Block block() {
    descend();
    Block nodes;
    while (peek().type != Token::Type::end && !at_action("else") && !at_action("end")) nodes.push_back(node());
    --depth_;
    return nodes;
  }

  Node node() {
    const Token& first = take();
    Node node{.line = first.line, .text = first.text};
    if (first.type == Token::Type::text) return node;
    if (accept("if")) {
      control(node, Node::Form::if_);
    } else if (accept("with")) {
      control(node, Node::Form::with);
    } else if (accept("range")) {
      control(node, Node::Form::range);
    } else if (peek().text == "break" || peek().text == "continue") {
      jump(node);
    } else if (peek().text == "template" || peek().text == "block") {
      include(node);
    } else {
      node.form = Node::Form::action;
      node.pipeline = pipeline();
      expect_close();
    }
    return node;
  }

  void control(Node& node, Node::Form form) {
    node.form = form;
    const std::size_t mark = scope_.mark();
    const bool loops = form == Node::Form::range;
    node.branches.push_back(branch(loops));
    while (at_action("else")) {
      position_ += 2;
      if (loops || !accept(form == Node::Form::with ? "with" : "if")) {
        expect_close();
        node.otherwise = block();
        break;
      }
      node.branches.push_back(branch(false));
    }
    expect_end(node.line);
    scope_.forget_since(mark);
  }

  Branch branch(bool loops) {
    Branch branch{.subject = pipeline(loops)};
    expect_close();
    scope_.loops += loops ? 1 : 0;
    branch.body = block();
    scope_.loops -= loops ? 1 : 0;
    return branch;
  }

  void jump(Node& node) {
    if (scope_.loops == 0) fail(excerpt(peek().text) + " belongs in the body of a range");
    node.form = take().text == "break" ? Node::Form::break_ : Node::Form::continue_;
    expect_close();
  }

  void include(Node& node) {
    const bool defines = take().text == "block";
    node.form = Node::Form::include;
    node.name = template_name();
    if (defines || peek().type != Token::Type::close) node.pipeline = pipeline();
    expect_close();
    if (defines) definition(node.name);
  }

  std::string template_name() {
    if (peek().type != Token::Type::string) unexpected("a template's name in quotes");
    return literal(read_string, take());
  }

  Pipeline pipeline(bool loops = false) {
    Pipeline pipeline;
    declarations(pipeline, loops);
    pipeline.commands.push_back(command());
    while (accept("|") && !at_pipeline_end()) {
      pipeline.commands.push_back(command());
      const Operand& receiver = pipeline.commands.back().front();
      if (is_inert(receiver)) fail("a value cannot be piped into " + excerpt(receiver.text));
    }
    return pipeline;
  }

  void declarations(Pipeline& pipeline, bool loops) {
    const auto declare = [&] {
      pipeline.variables.push_back(take().text);
      scope_.declare(pipeline.variables.back());
      pipeline.assigns = take().text == "=";
    };
    if (loops && peek().type == Token::Type::variable && peek(1).text == ",") {
      declare();
      if (peek().type != Token::Type::variable) unexpected("a second variable");
    }
    if (peek().type == Token::Type::variable && (peek(1).text == ":=" || peek(1).text == "=")) declare();
  }

  Command command() {
    Command operands;
    operands.push_back(operand());
    while (!at_pipeline_end() && peek().text != "|") {
      if (!peek().spaced) unexpected("a space");
      operands.push_back(operand());
    }
    return operands;
  }

  Operand operand() {
    Operand operand = term();
    while (peek().type == Token::Type::field && !peek().spaced) {
      if (is_inert(operand)) fail(excerpt(operand.text) + " cannot be followed by a field");
      operand.fields.push_back(take().text.substr(1));
    }
    return operand;
  }

  Operand term() {
    const Token& token = peek();
    if (token.text == "(") return group();
    Operand operand{.form = Operand::Form::constant, .line = token.line, .text = token.text};
    switch (token.type) {
      case Token::Type::field:
        operand.fields.push_back(token.text.substr(1));
        [[fallthrough]];
      case Token::Type::dot:
        operand.form = Operand::Form::dot;
        break;
      case Token::Type::variable:
        if (!scope_.has(token.text)) fail("the variable " + excerpt(token.text) + " is not declared");
        operand.form = Operand::Form::variable;
        break;
      case Token::Type::number:
        operand.constant = literal(read_number, token);
        break;
      case Token::Type::character:
        operand.constant = literal(read_character, token);
        break;
      case Token::Type::string:
        operand.constant = Value(literal(read_string, token));
        break;
      case Token::Type::word:
        resolve_word(operand);
        break;
      default:
        unexpected("a value");
    }
    take();
    return operand;
  }

  Operand group() {
    descend();
    Operand operand{.form = Operand::Form::group, .line = peek().line, .text = take().text};
    operand.group = std::make_unique<Pipeline>(pipeline());
    if (!accept(")")) unexpected("a closing parenthesis");
    --depth_;
    return operand;
  }

  void resolve_word(Operand& operand) const {
    if (operand.text == "true" || operand.text == "false") {
      operand.constant = Value(operand.text == "true");
    } else if (operand.text == "nil") {
      operand.form = Operand::Form::nil;
    } else if (is_keyword(operand.text)) {
      fail(excerpt(operand.text) + " is out of place");
    } else {
      operand.form = Operand::Form::function;
      const auto given = functions_.find(operand.text);
      operand.function = given != functions_.end() ? &given->second : find_builtin(operand.text);
      if (operand.function == nullptr) fail("there is no function " + excerpt(operand.text));
    }
  }

  template <class Result>
  static Result literal(std::optional<Result> (*read)(std::string_view), const Token& token) {
    std::optional<Result> result = read(token.text);
    if (!result) throw TemplateError(token.line, "the constant " + excerpt(token.text) + " is malformed or too large");
    return std::move(*result);
  }

  const Token& peek(std::size_t ahead = 0) const { return tokens_[std::min(position_ + ahead, tokens_.size() - 1)]; }
  const Token& take() { return tokens_[position_++]; }

  // Only within an action, where no token but that word or symbol is written so.
  bool accept(std::string_view text) {
    if (peek().text != text) return false;
    take();
    return true;
  }

  bool at_action(std::string_view keyword) const { return peek().type == Token::Type::open && peek(1).text == keyword; }
  bool at_pipeline_end() const { return peek().type == Token::Type::close || peek().text == ")"; }

  void expect_close() {
    if (peek().type != Token::Type::close) unexpected("}}");
    take();
  }

  void expect_end(int opening_line) {
    if (at_action("else")) fail("\"else\" is out of place");
    if (!at_action("end")) throw TemplateError(opening_line, "a block is never closed with {{end}}");
    position_ += 2;
    expect_close();
  }

  void descend() {
    if (++depth_ > max_depth) fail(fmt::format("blocks and parentheses are nested more than {} deep", max_depth));
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    fail(fmt::format("{} stands where {} should be", excerpt(peek().text), wanted));
  }
  [[noreturn]] void fail(const std::string& cause) const { throw TemplateError(peek().line, cause); }

  Program& program_;
  const Functions& functions_;
  const std::vector<Token> tokens_;
  std::size_t position_ = 0;
  int depth_ = 0;
  Scope scope_;
  std::set<const Block*> settled_;  // The templates that are not blank.
};

}  // namespace

std::shared_ptr<const Program> parse(std::string_view source, const Functions& functions, std::string_view name) {
  if (source.size() > max_source_bytes) {
    throw TemplateError(1, fmt::format("the template is longer than {} bytes", max_source_bytes));
  }
  auto program = std::make_shared<Program>();
  program->source = source;
  Parser(*program, functions).run(name);
  return program;
}

}  // namespace reckon::tmpl
