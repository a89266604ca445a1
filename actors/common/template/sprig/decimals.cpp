// Arithmetic on floats as they are written, in decimal, so that `addf 0.1 0.2` is 0.3.
#include <openssl/bn.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <new>

#include "actors/common/template/sprig/family.hpp"

namespace reckon::tmpl::sprig {
namespace {

constexpr int quotient_places = 16;

// With the operands that it gets here, OpenSSL fails only for want of memory.
void need(bool success) {
  if (!success) throw std::bad_alloc();
}

using Big = std::unique_ptr<BIGNUM, decltype(&BN_free)>;

Big big(const std::string& digits) {
  BIGNUM* number = nullptr;
  need(BN_dec2bn(&number, digits.c_str()) != 0);
  return {number, BN_free};
}

BN_CTX* scratch() {
  thread_local const std::unique_ptr<BN_CTX, decltype(&BN_CTX_free)> context(BN_CTX_new(), BN_CTX_free);
  need(context != nullptr);
  return context.get();
}

// digits * 10^exponent
struct Decimal {
  // The shortest decimal that reads back as the number.
  explicit Decimal(double number) {
    if (!std::isfinite(number)) throw Failure("a number is not finite");
    std::array<char, 32> buffer{};
    std::string text(buffer.data(),
                     std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::scientific).ptr);
    const std::size_t mark = text.find('e');
    const std::size_t places = text.find('.') == npos ? 0 : mark - text.find('.') - 1;
    exponent = parse_integer(text.substr(mark + 1), 10).value_or(0) - static_cast<std::int64_t>(places);
    text.resize(mark);
    std::erase(text, '.');
    digits = big(text);
  }

  void lower_exponent_to(std::int64_t lower) {
    if (lower >= exponent) return;
    spend_bytes(exponent - lower);
    need(BN_mul(digits.get(), digits.get(), big("1" + std::string(exponent - lower, '0')).get(), scratch()) != 0);
    exponent = lower;
  }

  double to_double() const {
    char* const written = BN_bn2dec(digits.get());
    need(written != nullptr);
    const std::string text = written + ("e" + std::to_string(exponent));
    OPENSSL_free(written);
    return std::strtod(text.c_str(), nullptr);
  }

  Big digits{nullptr, BN_free};
  std::int64_t exponent = 0;
};

void add(Decimal& total, Decimal& term) {
  total.lower_exponent_to(term.exponent);
  term.lower_exponent_to(total.exponent);
  need(BN_add(total.digits.get(), total.digits.get(), term.digits.get()) != 0);
}

void subtract(Decimal& total, Decimal& term) {
  BN_set_negative(term.digits.get(), BN_is_negative(term.digits.get()) == 0 ? 1 : 0);
  add(total, term);
}

void multiply(Decimal& total, Decimal& factor) {
  need(BN_mul(total.digits.get(), total.digits.get(), factor.digits.get(), scratch()) != 0);
  total.exponent += factor.exponent;
}

// Rounds a half away from zero.
void divide(Decimal& total, Decimal& divisor) {
  if (BN_is_zero(divisor.digits.get()) != 0) throw Failure("the divisor is zero");
  total.lower_exponent_to(divisor.exponent - quotient_places);
  divisor.lower_exponent_to(total.exponent + quotient_places);
  const bool negative = BN_is_negative(total.digits.get()) != BN_is_negative(divisor.digits.get());
  Big quotient = big("0");
  const Big rest = big("0");
  need(BN_div(quotient.get(), rest.get(), total.digits.get(), divisor.digits.get(), scratch()) != 0);
  need(BN_lshift1(rest.get(), rest.get()) != 0);
  if (BN_ucmp(rest.get(), divisor.digits.get()) >= 0)
    need((negative ? BN_sub_word : BN_add_word)(quotient.get(), 1) != 0);
  total.digits = std::move(quotient);
  total.exponent = -quotient_places;
}

Value fold(double first, Arguments others, void (*combine)(Decimal&, Decimal&)) {
  Decimal total(first);
  for (const Value& other : others) {
    Decimal operand(to_real(other));
    combine(total, operand);
    spend(1 + BN_num_bits(total.digits.get()) / 8);
  }
  return Value(total.to_double());
}

}  // namespace

void add_decimals(Table& table) {
  const Type any = any_type;
  table.add_variadic("addf", {any}, [](Arguments a) { return fold(0, a, add); });
  table.add("add1f", {any}, [](Arguments a) { return fold(1, a, add); });
  table.add_variadic("subf", {any, any}, [](Arguments a) { return fold(to_real(a[0]), a.subspan(1), subtract); });
  table.add_variadic("mulf", {any, any}, [](Arguments a) { return fold(to_real(a[0]), a.subspan(1), multiply); });
  table.add_variadic("divf", {any, any}, [](Arguments a) { return fold(to_real(a[0]), a.subspan(1), divide); });
}

}  // namespace reckon::tmpl::sprig
