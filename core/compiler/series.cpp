#include "core/compiler/series.hpp"

#include <limits>
#include <numbers>

#include "core/store/rounding.hpp"

namespace precept::compiler {
namespace {

/// Half of pi and the logarithm of 2, each as a sum. All but the last part end in enough zeros that
/// their multiples are exact, for arguments below the limit.
constexpr double quarter_turn[] = {0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
constexpr double angle_limit = 0x1p20;
constexpr double doubling[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
constexpr double exponent_limit = 700;

/// A step of `f64` lanes, with operators that make more.
struct Real {
  Steps* steps;
  StepId id;

  [[nodiscard]] Real constant(double value) const {
    return {steps, steps->real(Lanes::f64, value)};
  }
  [[nodiscard]] Real with(Simd code, Real other) const {
    return {steps, steps->apply(code, {id, other.id})};
  }
  [[nodiscard]] Real shifted_left(std::uint32_t bits) const {
    return {steps, steps->shift(Simd::i64_shl, id, bits)};
  }

  Real operator+(Real other) const { return with(Simd::f64_add, other); }
  Real operator-(Real other) const { return with(Simd::f64_sub, other); }
  Real operator*(Real other) const { return with(Simd::f64_mul, other); }
  Real operator&(Real other) const { return with(Simd::bit_and, other); }
  Real operator^(Real other) const { return with(Simd::bit_xor, other); }
  Real operator+(double value) const { return *this + constant(value); }
  Real operator-(double value) const { return *this - constant(value); }
  Real operator*(double value) const { return *this * constant(value); }
};

/// 1 / first! + x / (first + stride)! + x^2 / (first + 2 stride)! + ... + x^n / last!
Real taylor_sum(Real x, int first, int last, int stride) {
  const auto coefficient = [&](int order) {
    double factorial = 1;
    for (int factor = 2; factor <= order; ++factor) factorial *= factor;
    return x.constant(1 / factorial);
  };
  Real sum = coefficient(last);
  for (int order = last - stride; order >= first; order -= stride)
    sum = sum * x + coefficient(order);
  return sum;
}

/// The sine of a non-negative angle that is `quarters` right angles greater. The sine and cosine of
/// one angle share all but the last few steps.
Real sine_series(Real angle, double quarters) {
  const Real counted = angle * (2 * std::numbers::inv_pi) + whole_rounder;
  const Real count = counted - whole_rounder;

  // What is left of the angle is `r + lost`, where `lost` is what rounding took from `r`.
  const Real coarse = angle - count * quarter_turn[0];
  const Real middle = count * quarter_turn[1];
  const Real rough = coarse - middle;
  const Real fine = ((coarse - rough) - middle) - count * quarter_turn[2];
  const Real r = rough + fine;
  const Real lost = (rough - r) + fine;

  const Real square = r * (r ^ r.constant(-0.0));
  const Real half_square = square * 0.5;
  const Real head = half_square + 1;
  const Real sine = r + (lost * head + r * square * taylor_sum(square, 3, 17, 2));
  const Real cosine = head + (((r.constant(1) - head) + half_square) +
                              (square * square * taylor_sum(square, 4, 16, 2) - r * lost));

  // A select could become a branch, which angles would make unpredictable.
  const Real quadrant = quarters == 0 ? counted : counted + quarters;
  const Real lowest_bit = r.constant(std::numeric_limits<double>::denorm_min());
  const Real odd = (quadrant & lowest_bit).with(Simd::i64_eq, lowest_bit);
  return sine ^ ((sine ^ cosine) & odd) ^ (quadrant.shifted_left(62) & r.constant(-0.0));
}

Real exponential_series(Real x) {
  const Real counted = x * std::numbers::log2e + whole_rounder;
  const Real count = counted - whole_rounder;
  const Real coarse = x - count * doubling[0];
  const Real fine = count * doubling[1];
  const Real r = coarse - fine;
  const Real power = (coarse + (r * r * taylor_sum(r, 2, 13, 1) - fine)) + 1;
  return power.with(Simd::i64_add, counted.shifted_left(52));
}

}  // namespace

StepId series_formula(Steps& steps, Op op, StepId call) {
  if (op != Op::sin && op != Op::cos && op != Op::exp) return call;
  const Real x{&steps, steps[call].operands[0]};
  const Real sign = x & x.constant(-0.0);
  const Real size = x ^ sign;
  const Real limit = x.constant(op == Op::exp ? exponent_limit : angle_limit);
  const Real value = op == Op::exp   ? exponential_series(x)
                     : op == Op::cos ? sine_series(size, 1)
                                     : sine_series(size, 0) ^ sign;
  return steps.select(steps.compare(Simd::f64_lt, size.id, limit.id), value.id, call);
}

}  // namespace precept::compiler
