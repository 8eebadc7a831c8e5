// What kernels compute is tested where they can run, in tests/js. These tests pin how: the lanes
// chosen, what is hoisted and what is skipped.

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <limits>
#include <random>
#include <sstream>
#include <string>

#include "core/compiler/byte_tests.hpp"
#include "core/compiler/compile.hpp"
#include "core/compiler/maths.hpp"
#include "core/compiler/precision.hpp"
#include "core/compiler/print.hpp"
#include "core/error.hpp"

using namespace precept;
using namespace precept::compiler;
using Catch::Matchers::ContainsSubstring;

namespace {

/// Encodes nodes written as `print` gives them, but with no labels and a semicolon between.
std::vector<double> encode(const std::string& text) {
  std::vector<double> words;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line, ';');) {
    std::istringstream tokens(line);
    std::string name;
    tokens >> name;
    std::uint8_t op = 0;
    while (signature_of(static_cast<Op>(op)).name != name) ++op;
    std::vector<double> operands;
    std::vector<double> immediates;
    for (std::string token; tokens >> token;) {
      (token[0] == '%' ? operands : immediates).push_back(std::stod(token.substr(token[0] == '%')));
    }
    words.insert(words.end(), {double(op), double(operands.size()), double(immediates.size())});
    words.insert(words.end(), operands.begin(), operands.end());
    words.insert(words.end(), immediates.begin(), immediates.end());
  }
  return words;
}

// Term 0 is a component { f32, f32, i32, u8, f64 }, and term 1 a resource { f64 }.
const Layout component{{{Storage::f32, 0},
                        {Storage::f32, 256},
                        {Storage::i32, 512},
                        {Storage::u8, 768},
                        {Storage::f64, 832}},
                       1344};
const Layout resource{{{Storage::f64, 0}}, 8};
const std::vector<TermShape> terms{
    {Subject::component, false, {&component}, Access::write, Holding::page},
    {Subject::resource, false, {&resource}, Access::write, Holding::cell},
    {Subject::entity}};

std::string listing_of(const std::string& text, Precision precision = Precision::exact) {
  Program program = read_program(encode(text));
  if (precision == Precision::fast) program = round_singles(program, terms);
  Module module;
  const FrameLayout layout{terms};
  const Lowered lowered = lower(program, gather_facts(program, terms), {}, {layout}, module);
  return "\n" + print(lowered.steps, list_steps(lowered, 4));
}

const std::string move =
    "field 0 0; field 0 1; field 1 0; multiply %1 %2; add %0 %3; boolean 1; store 0 0 %5 %4";

const std::string counting_loop =
    "visit; boolean 1; loop 7 %0 %1; number 0; carry %2 %3; field 0 0; add %4 %5; number 10;"
    "less %6 %7; next %4 %6; repeat %2 %8; result %4; store 0 1 %1 %11";

}  // namespace

TEST_CASE("a program prints a node to a line") {
  CHECK(print(read_program(encode("field 0 1; number 0.5; less %0 %1; detach 2 %2"))) ==
        "%0 = field 0 1\n%1 = number 0.5\n%2 = less %0 %1\ndetach 2 %2\n");
}

TEST_CASE("exact precision computes in doubles, with resources read once for each frame") {
  CHECK(listing_of(move) == R"(
%0:f64 = load 1.0
  %1:f64 = load 0.0
  %2:f64 = load 0.1
  %3:f64 = f64_mul %2 %0
  %4:f64 = f64_add %1 %3
  %5:f32 = f32_demote %4
  store 0.0 true %5
)");
}

TEST_CASE("fast precision rounds a neutral value once, and computes in singles") {
  CHECK(listing_of(move, Precision::fast) == R"(
%0:f64 = load 1.0
%1:f32 = f32_demote %0
  %2:f32 = load 0.0
  %3:f32 = load 0.1
  %4:f32 = f32_mul %3 %1
  %5:f32 = f32_add %2 %4
  store 0.0 true %5
)");
}

TEST_CASE("fast precision takes double over single") {
  CHECK_THAT(listing_of("field 0 0; field 0 2; multiply %0 %1; boolean 1; store 0 0 %3 %2",
                        Precision::fast),
             ContainsSubstring("f64_mul"));
}

TEST_CASE("one operation on singles that is stored as a single needs no doubles") {
  CHECK_THAT(listing_of("field 0 0; field 0 1; divide %0 %1; boolean 1; store 0 0 %3 %2"),
             ContainsSubstring("f32_div") && !ContainsSubstring("f64"));
}

TEST_CASE("a single is compared with the nearest single on the right side of a constant") {
  CHECK(listing_of("field 0 0; number 0.1; less_equal %0 %1; detach 2 %2") == R"(
  %0:f32 = load 0.0
  %1:mask32 = f32_le %0 0.09999999403953552
  command %1
)");
}

TEST_CASE("integer arithmetic wraps early only where no double would have rounded") {
  CHECK_THAT(listing_of("field 0 2; field 0 3; multiply %0 %1; boolean 1; store 0 2 %3 %2"),
             ContainsSubstring("i32_mul") && !ContainsSubstring("f64"));
  CHECK_THAT(listing_of("field 0 2; multiply %0 %0; boolean 1; store 0 2 %2 %1"),
             ContainsSubstring("f64_mul") && !ContainsSubstring("i32_mul"));
}

TEST_CASE("a costly arm is skipped when no lane takes it") {
  CHECK(listing_of("field 0 4; number 0; less %1 %0; log %0; select %2 %3 %1; boolean 1;"
                   "store 0 4 %5 %4") == R"(
  %0:f64 = load 0.4
  %1:mask64 = f64_lt 0 %0
  if any %1
    %2:f64 = call log %0
    %3:f64 = select %2 0 %1
  store 0.4 true %3
)");
}

TEST_CASE("one visit at a time branches on whether a term is there, even around little work") {
  FrameLayout layout{terms, FrameKind::tuples, Visit::ordered};
  layout.columns = 2;
  layout.terms[0].holding = Holding::column;
  layout.terms[0].optional = true;
  layout.terms[0].slot_column = 0;
  layout.terms[0].column = 1;
  const Program program = read_program(
      encode("present 0; field 0 4; multiply %1 %1; add %2 %1; multiply %3 %1; field 1 0;"
             "select %0 %4 %5; boolean 1; store 1 0 %7 %6"));
  const auto listing = [&](Path path) {
    Module module;
    const Target target{layout, path};
    const Lowered lowered = lower(program, gather_facts(program, layout.terms), {}, target, module);
    return print(lowered.steps, list_steps(lowered, target.width()));
  };
  CHECK_THAT(listing(Path::scalar), ContainsSubstring("if any"));
  CHECK_THAT(listing(Path::gathered), !ContainsSubstring("if any"));
}

TEST_CASE("nested conditions with one other arm make one select") {
  const std::string listing = listing_of(
      "field 0 0; field 0 1; truthy %0; truthy %1; number 2; select %3 %4 %0; select %2 %5 %0;"
      "boolean 1; store 0 0 %7 %6");
  CHECK_THAT(listing, ContainsSubstring("select"));
  CHECK(listing.find("select") == listing.rfind("select"));
}

TEST_CASE("the part of a condition that reads only resources is tested before any visit") {
  CHECK(listing_of("field 0 3; truthy %0; field 1 0; truthy %2; both %1 %3; when %4; boolean 1;"
                   "detach 2 %6") == R"(
%0:f64 = load 1.0
%1:f64 = bit_and_not %0 -0
%2:mask64 = f64_lt 0 %1
idle %2
  %3:i32 = load 0.3
  %4:mask32 = i32_ne %3 0
  command %4
)");
}

TEST_CASE("a loop's invariants leave it, and in fast precision its sum becomes single") {
  CHECK(listing_of(counting_loop, Precision::fast) == R"(
  %0:f32 = load 0.0
  loop
    %1:mask32 = carry
    %2:f32 = carry
    %3:f32 = f32_add %2 %0
    %4:mask32 = f32_lt %3 10
    %5:mask32 = bit_and %1 %4
    %6:f32 = select %3 %2 %1
    spend %1
  %7:f32 = result %2
  store 0.1 true %7
)");
}

TEST_CASE("a condition takes sixteen lanes if it only compares bytes with common numbers") {
  const auto takes_bytes = [](const std::string& text) {
    const Program program = read_program(encode(text));
    Module module;
    const FrameLayout layout{terms};
    const Target target{layout, Path::bytes, Phase::condition};
    const Lowered lowered = lower(program, gather_facts(program, terms), {}, target, module);
    return has_only_byte_tests(lowered.steps, list_steps(lowered, target.width()));
  };
  CHECK(takes_bytes("field 0 3; field 1 0; equal %0 %1; when %2"));
  CHECK(
      takes_bytes("field 0 3; number 9; less %1 %0; truthy %0; invert %3; either %2 %4; when %5"));
  CHECK_FALSE(takes_bytes("field 0 2; field 1 0; equal %0 %1; when %2"));
  CHECK_FALSE(takes_bytes("field 0 3; field 0 0; less %0 %1; when %2"));
  CHECK_FALSE(takes_bytes("field 0 3; truthy %0; field 0 0; truthy %2; both %1 %3; when %4"));
}

TEST_CASE("a rule is vectorised unless a visit can see what another writes") {
  const auto vectorised = [](const std::string& text, Visit visit,
                             FrameKind kind = FrameKind::page) {
    FrameLayout layout{terms, kind, visit};
    if (kind == FrameKind::tuples) {
      layout.columns = 2;
      layout.terms[0].holding = Holding::column;
      layout.terms[0].slot_column = 0;
      layout.terms[0].column = 1;
    }
    return compile(read_program(encode(text)), layout, nullptr, Precision::exact).traits.vectorised;
  };
  CHECK(vectorised(move, Visit::independent));
  CHECK(vectorised(move, Visit::independent, FrameKind::tuples));
  CHECK_FALSE(vectorised(move, Visit::ordered, FrameKind::tuples));
  CHECK_FALSE(vectorised(move, Visit::immediate, FrameKind::tuples));
  CHECK_FALSE(vectorised("field 0 0; boolean 1; store 1 0 %1 %0", Visit::ordered));
  CHECK_FALSE(vectorised("field 1 0", Visit::ordered, FrameKind::tuples));

  const std::string sum = "field 1 0; field 0 0; add %0 %1; boolean 1; store 1 0 %3 %2";
  CHECK(vectorised(sum, Visit::accumulating));
  CHECK_FALSE(vectorised(sum + "; store 0 1 %3 %0", Visit::accumulating));
}

TEST_CASE("an unsound program is refused with the cause") {
  const auto refuses = [](const std::string& text, const std::string& cause) {
    CHECK_THROWS_WITH(check_terms(read_program(encode(text)), terms), ContainsSubstring(cause));
  };
  refuses("negate %0", "names no earlier node");
  refuses("number 1; add %0", "wrong count of operands");
  refuses("number 1; detach 2 %0", "wrong type");
  refuses("field 0 0.5", "bad index");
  refuses("field 0 5", "does not fit");
  refuses("field 3 0", "does not fit");
  refuses("visit; boolean 1; loop 1 %0 %1", "never closed");
  refuses(counting_loop + "; store 0 0 %1 %6", "outside its loop");
}

TEST_CASE("a damaged program compiles or is refused, and does nothing else") {
  const std::vector<double> sound = encode(counting_loop +
                                           "; when %1; lookup 1 2 %11; select %1 "
                                           "%14 %5; store 0 3 %1 %15; detach 1 %1");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the run must repeat.
  const FrameLayout layout{terms, FrameKind::page, Visit::accumulating};
  int compiled = 0;
  int refused = 0;
  for (int round = 0; round < 6000; ++round) {
    std::vector<double> words = sound;
    words[random() % words.size()] = static_cast<double>(random() % (round % 2 == 0 ? 16 : 80));
    if (round % 16 == 0) words.resize(random() % words.size());
    try {
      const Precision precision = round % 3 == 0 ? Precision::fast : Precision::exact;
      compiled +=
          compile(read_program(words), layout, nullptr, precision).module.encode(false).empty() ? 0
                                                                                                : 1;
    } catch (const Error& error) {
      refused += error.code() == ErrorCode::invalid_program ? 1 : 0;
    }
  }
  CHECK(compiled > 300);
  CHECK(compiled + refused == 6000);
}

TEST_CASE("the core's maths follows JavaScript where C differs") {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const MathsFunction power = maths_function(Op::pow);
  CHECK(std::isnan(power(1, std::nan(""))));
  CHECK(std::isnan(power(-1, infinity)));
  CHECK(power(std::nan(""), 0) == 1);

  const MathsFunction half = maths_function(Op::f16round);
  CHECK(half(5.05, 0) == 5.05078125);
  CHECK(half(65519.99, 0) == 65504);
  CHECK(half(-65520, 0) == -infinity);
  CHECK(half(0x1p-25, 0) == 0);
  CHECK(half(0x1.01p-25, 0) == 0x1p-24);
}
