#include "actors/common/template/evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "actors/common/template/builtins.hpp"
#include "actors/common/template/literal.hpp"
#include "actors/common/template/print.hpp"
#include "actors/common/template/rendering.hpp"
#include "actors/common/template/signature.hpp"
#include "actors/common/template/unicode.hpp"

namespace reckon::tmpl {
namespace {

enum class Flow : std::uint8_t { next, break_, continue_ };

// What a command passes to the function or method at its head.
struct Given {
  std::span<const Operand> operands;
  const Value* piped = nullptr;

  std::size_t count() const { return operands.size() + (piped != nullptr ? 1 : 0); }
};

struct Variable {
  std::string_view name;
  Value value;
};

void refuse_arguments(std::string_view name, const Given& given) {
  if (given.count() > 0) throw Failure(excerpt(name) + " is not a function, so it takes no arguments");
}

// Every error is thrown as a Failure, which `run` gives the line that was reached.
class Evaluator {
 public:
  Evaluator(const Program& program, MissingKey missing_key) : program_(program), missing_key_(missing_key) {}

  std::string run(const Value& data) && {
    try {
      run_template(*program_.main, data.absent() ? Value() : data);
    } catch (const Failure& failure) {
      throw TemplateError(line_, failure.what());
    }
    return std::move(output_);
  }

 private:
  void run_template(const Block& body, const Value& data) {
    const std::size_t outer_frame = std::exchange(frame_, variables_.size());
    variables_.push_back({"$", data});
    run_block(body, data);
    variables_.resize(std::exchange(frame_, outer_frame));
  }

  Flow run_block(const Block& block, const Value& dot) {
    descend();
    Flow flow = Flow::next;
    for (auto node = block.begin(); node != block.end() && flow == Flow::next; ++node) flow = run_node(*node, dot);
    --depth_;
    return flow;
  }

  Flow run_node(const Node& node, const Value& dot) {
    line_ = node.line;
    spend(1);
    switch (node.form) {
      case Node::Form::text:
        append(output_, node.text);
        break;
      case Node::Form::action:
        run_action(node.pipeline, dot);
        break;
      case Node::Form::include:
        run_include(node, dot);
        break;
      case Node::Form::break_:
        return Flow::break_;
      case Node::Form::continue_:
        return Flow::continue_;
      default:
        const std::size_t mark = variables_.size();
        const Flow flow = node.form == Node::Form::range ? run_range(node, dot) : run_choice(node, dot);
        variables_.resize(mark);
        return flow;
    }
    return Flow::next;
  }

  void run_action(const Pipeline& pipeline, const Value& dot) {
    const Value value = evaluate(pipeline, dot);
    if (!pipeline.variables.empty()) return;
    if (value.kind() == Kind::function) throw Failure("a function cannot be printed");
    print_result(output_, value);
  }

  void run_include(const Node& node, const Value& dot) {
    const auto found = program_.templates.find(node.name);
    if (found == program_.templates.end()) throw Failure("there is no template " + excerpt(node.name));
    spend(node.name.size() / bytes_per_step);
    run_template(found->second, evaluate(node.pipeline, dot));
  }

  Flow run_choice(const Node& node, const Value& dot) {
    for (const Branch& branch : node.branches) {
      const Value subject = evaluate(branch.subject, dot);
      if (subject.truth()) return run_block(branch.body, node.form == Node::Form::with ? subject : dot);
    }
    return run_block(node.otherwise, dot);
  }

  Flow run_range(const Node& node, const Value& dot) {
    const Branch& loop = node.branches.front();
    if (iterate(loop, evaluate(loop.subject, dot))) return Flow::next;
    // In Go, a `break` in the `else` part ends only this range, while a `continue` reaches the one around it.
    return run_block(node.otherwise, dot) == Flow::continue_ ? Flow::continue_ : Flow::next;
  }

  // Says whether there was anything to iterate over.
  bool iterate(const Branch& loop, const Value& subject) {
    if (subject.kind() == Kind::integer) {
      if (loop.subject.variables.size() > 1) throw Failure("a range over an integer has only one variable");
      for (std::int64_t i = 0; i < subject.integer() && turn(loop, {}, Value(i, subject.type()));) ++i;
      return subject.integer() > 0;
    }
    if (subject.kind() == Kind::list) {
      std::int64_t index = 0;
      for (const Value& item : subject.list()) {
        if (!turn(loop, Value(index++), item)) break;
      }
    } else if (subject.kind() == Kind::dict) {
      const Value entries(subject.dict());  // A copy, since a function in the body may change the original.
      for (const auto& [key, item] : entries.dict()) {
        if (!turn(loop, Value(key), item)) break;
      }
      return entries.truth();
    } else if (!subject.absent()) {
      throw Failure("range cannot go over " + describe(subject));
    }
    return subject.truth();
  }

  // Says whether the loop goes on.
  bool turn(const Branch& loop, const Value& key, const Value& item) {
    spend(1);
    const std::vector<std::string_view>& names = loop.subject.variables;
    if (names.size() == 2) variable(names.front()) = key;
    if (!names.empty()) variable(names.back()) = item;
    const std::size_t mark = variables_.size();
    const Flow flow = run_block(loop.body, item);
    variables_.resize(mark);
    return flow != Flow::break_;
  }

  Value evaluate(const Pipeline& pipeline, const Value& dot) {
    Value value;
    const Value* piped = nullptr;
    for (const Command& command : pipeline.commands) {
      if (command.front().form == Operand::Form::nil) throw Failure("nil can only be an argument");
      value = evaluate(command.front(), dot, {std::span(command).subspan(1), piped});
      if (value.is_nothing()) value = Value();
      piped = &value;
    }
    for (const std::string_view name : pipeline.variables) {
      if (pipeline.assigns) {
        variable(name) = value;
      } else {
        variables_.push_back({name, value});
      }
    }
    return value;
  }

  // The arguments go to the last field, or to the operand itself if it has none.
  Value evaluate(const Operand& operand, const Value& dot, const Given& given) {
    line_ = operand.line;
    spend(1 + operand.fields.size());
    Value value = head(operand, dot, operand.fields.empty() ? given : Given());
    for (const std::string_view& name : operand.fields) {
      value = field(value, name, dot, &name == &operand.fields.back() ? given : Given());
    }
    return value;
  }

  Value head(const Operand& operand, const Value& dot, const Given& given) {
    if (operand.form == Operand::Form::function) return call(*operand.function, operand.text, dot, given);
    refuse_arguments(operand.text, given);
    switch (operand.form) {
      case Operand::Form::dot:
        return dot;
      case Operand::Form::variable:
        return variable(operand.text);
      case Operand::Form::group: {
        descend();
        Value value = evaluate(*operand.group, dot);
        --depth_;
        return value;
      }
      default:
        if (operand.constant.type().name == oversized_type.name) {
          throw Failure(excerpt(operand.text) + " is too large for an int");
        }
        return operand.constant;
    }
  }

  Value field(const Value& owner, std::string_view name, const Value& dot, const Given& given) {
    if (owner.kind() == Kind::missing && missing_key_ == MissingKey::no_value) return {};
    if (owner.kind() == Kind::dict) {
      spend_bytes(name.size());
      refuse_arguments(name, given);
      const auto found = owner.dict().find(name);
      if (found != owner.dict().end()) return found->second;
      if (missing_key_ == MissingKey::error) throw Failure("the map has no key " + excerpt(name));
      return {};
    }
    if (owner.kind() == Kind::record) {
      for (const auto& [field_name, value] : owner.fields()) {
        if (field_name != name) continue;
        if (value.kind() == Kind::function) return call(value.function(), name, dot, given);
        refuse_arguments(name, given);
        return value;
      }
    }
    throw Failure(fmt::format("the field {} cannot be taken from {}", excerpt(name), describe(owner)));
  }

  Value call(const Function& function, std::string_view name, const Value& dot, const Given& given) {
    const int line = line_;
    check_arity(function, name, given.count());
    List arguments;
    arguments.reserve(given.count());
    const auto add = [&](Value value, Origin origin) {
      if (value.kind() == Kind::string) spend(value.string().size() / bytes_per_step);
      arguments.push_back(to_argument(std::move(value), origin, function, name, arguments.size()));
    };
    for (const Operand& operand : given.operands) {
      if (operand.form == Operand::Form::constant) {
        spend(1);
        add(operand.constant, Origin::constant);
      } else {
        add(evaluate(operand, dot, {}), Origin::computed);
      }
      if (short_circuits(function, arguments.back())) return arguments.back();
    }
    line_ = line;
    if (given.piped != nullptr) add(*given.piped, Origin::computed);
    return invoke(function, name, arguments);
  }

  Value invoke(const Function& function, std::string_view name, Arguments arguments) {
    try {
      Value result = function.body(arguments);
      if (result.kind() == Kind::list) check_items(result.list().size());
      if (result.kind() == Kind::string) check_size(result.string().size());
      return result;
    } catch (const Failure& failure) {
      throw Failure(fmt::format("{}: {}", name, failure.what()));
    }
  }

  Value& variable(std::string_view name) {
    for (std::size_t i = variables_.size(); i > frame_; --i) {
      if (variables_[i - 1].name != name) continue;
      spend((variables_.size() - i + 1) * name.size() / bytes_per_step);
      return variables_[i - 1].value;
    }
    throw Failure("the variable " + excerpt(name) + " has not been set");
  }

  void descend() {
    if (depth_++ > max_depth)
      throw Failure(fmt::format("templates and blocks are nested more than {} deep", max_depth));
  }

  Rendering rendering_;
  const Program& program_;
  const MissingKey missing_key_;
  std::string output_;
  std::vector<Variable> variables_;
  std::size_t frame_ = 0;  // Where the variables of the running template start.
  int depth_ = 0;
  int line_ = 1;
};

}  // namespace

std::string evaluate(const Program& program, const Value& data, MissingKey missing_key) {
  return Evaluator(program, missing_key).run(data);
}

}  // namespace reckon::tmpl
