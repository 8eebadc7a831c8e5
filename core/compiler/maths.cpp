#include "core/compiler/maths.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace precept::compiler {
namespace {

double power(double base, double exponent) {
  // Kernels square inline when the exponent is a constant, and the two must agree.
  if (exponent == 2) return base * base;
  // C gives 1 for these.
  if (std::isnan(exponent) || (std::abs(base) == 1 && std::isinf(exponent))) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return std::pow(base, exponent);
}

double round_to_half(double value, double /*unused*/) {
  if (value == 0 || !std::isfinite(value)) return value;
  constexpr int lowest_exponent = -14;
  constexpr int fraction_bits = 10;
  constexpr double largest = 65504;
  const double step = std::ldexp(1.0, std::max(std::ilogb(value), lowest_exponent) - fraction_bits);
  const double rounded = std::nearbyint(value / step) * step;
  return std::abs(rounded) > largest ? value * std::numeric_limits<double>::infinity() : rounded;
}

}  // namespace

MathsFunction maths_function(Op op) {
#define UNARY(name) \
  case Op::name:    \
    return [](double value, double) { return std::name(value); };

  switch (op) {
    case Op::pow:
      return power;
    case Op::f16round:
      return round_to_half;
    case Op::remainder:
      return [](double dividend, double divisor) { return std::fmod(dividend, divisor); };
    case Op::acosh:
      // musl gives numbers for some negative arguments.
      return [](double value, double) { return std::acosh(std::max(value, 0.0)); };
    case Op::atan2:
      return [](double y, double x) { return std::atan2(y, x); };
      UNARY(sin)
      UNARY(cos)
      UNARY(tan)
      UNARY(asin)
      UNARY(acos)
      UNARY(atan)
      UNARY(sinh)
      UNARY(cosh)
      UNARY(tanh)
      UNARY(asinh)
      UNARY(atanh)
      UNARY(exp)
      UNARY(expm1)
      UNARY(log)
      UNARY(log1p)
      UNARY(log2)
      UNARY(log10)
      UNARY(cbrt)
    default:
      return nullptr;
  }
#undef UNARY
}

}  // namespace precept::compiler
