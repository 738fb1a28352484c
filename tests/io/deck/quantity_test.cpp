// Formulas, units and constants.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "core/base/constants.hpp"
#include "core/base/error.hpp"
#include "io/deck/deck.hpp"
#include "tests/support/on_device.hpp"

namespace tonks {
namespace {

using testing::HasSubstr;

constexpr const char* kDeck = R"(
constants = {b = '2 * a', a = 3, gap = '5 mm'}
grid = {cells = [2, 2], size = [1, 1]}
time = {step = 1e-20, steps = 1}
fields.background = 'neutralizing'
species.s = {charge = 0, mass = 1, density = 1, per_cell = 1}
)";

Problem with(const std::string& assignment) { return parse_deck(kDeck, "deck.toml", {assignment}).problem; }

double constant(const std::string& text) {
  return parse_deck(kDeck, "deck.toml", {"constants.v='" + text + "'", "species.s.charge=v * 1e-200"})
             .problem.species[0]
             .charge *
         1e200;
}

Formula drift(const std::string& text) {
  return with("species.s.drift=['" + text + "', 0, 0]").species[0].drift[0];
}

std::string complaint(const std::string& assignment) {
  return usage_error_of([&] { with(assignment); });
}

TEST(Quantity, FormulasFollowTheUsualRules) {
  const std::vector<std::pair<std::string, double>> cases{{"1 + 2 * 3", 7},
                                                          {"-2^2", -4},
                                                          {"2^3^2", 512},
                                                          {"2^-1", 0.5},
                                                          {"2 - -3", 5},
                                                          {"+4", 4},
                                                          {"8 / 2 / 2", 2},
                                                          {"1.e1 + .5", 10.5},
                                                          {"1e-3*b", 0.006},
                                                          {"log(exp(2))", 2},
                                                          {"log10(1000)", 3},
                                                          {"mod(-1, 3)", 2},
                                                          {"floor(-0.5)", -1},
                                                          {"erf(0.5)", 0.5204998778130465},
                                                          {"max(1, 5, a)", 5},
                                                          {"atan2(1, -1)", 0.75 * kPi},
                                                          {"sqrt (4)", 2},
                                                          {"0.5 && 0.5", 1},
                                                          {"a < 2 || b != 6", 0},
                                                          {"a > 5 ? 1 : a > 2 ? 2 : 3", 2},
                                                          {"(a < 4) == (b < 7)", 1},
                                                          {"a > 0 ? 1 : sqrt(-1)", 1},
                                                          {"gap", 0.005}};
  for (const auto& [text, value] : cases) EXPECT_NEAR(constant(text), value, 1e-12) << text;
  EXPECT_NEAR(constant("1 / sqrt(epsilon_0 * mu_0) / c"), 1, 1e-9);
  EXPECT_NEAR(constant("m_p / m_e"), 1836.152673, 1e-5);
  EXPECT_NEAR(constant("q_e / k_B"), 11604.518, 1e-3);
}

TEST(Quantity, AUnitScalesTheWholeFormula) {
  const std::vector<std::pair<std::string, double>> cases{
      {"6.7 cm", 0.067},      {"5mm", 0.005},        {"1 + a um", 4e-6},       {"2 µs", 2e-6},
      {"1e10 cm^-3", 1e16},   {"1e10 1/cm^3", 1e16}, {"(1 + 1) kV/cm", 2e5},   {"3 m^-2 s^-1", 3},
      {"13.56 MHz", 13.56e6}, {"200 G", 0.02},       {"1 mTorr", 0.133322368}, {"2 g", 0.002},
      {"180 deg", kPi}};
  for (const auto& [text, value] : cases) EXPECT_NEAR(constant(text) / value, 1, 1e-8) << text;
  EXPECT_NEAR(with("species.s.mass=39.95 amu").species[0].mass / 6.63385e-26, 1, 1e-5);
  EXPECT_EQ(drift("x > 0.5 ? 2 : 1 km/s")({0.7}), 2000);
}

TEST(Quantity, TemperaturesTakeElectronvoltsOrKelvinsAndNothingBare) {
  const auto joules = [](const std::string& text) {
    return with("species.s.temperature=" + text).species[0].temperature[2]({});
  };
  EXPECT_DOUBLE_EQ(joules("2eV"), 2 * 1.602176634e-19);
  EXPECT_DOUBLE_EQ(joules("a * 100 K"), 300 * 1.380649e-23);
  EXPECT_EQ(joules("0"), 0);
  EXPECT_THAT(complaint("species.s.temperature=2"), HasSubstr("Write \"2 eV\""));
  EXPECT_THAT(complaint("species.s.temperature=a * x"), HasSubstr("Write \"a * x eV\""));
  EXPECT_THAT(complaint("constants.a=2 eV"), HasSubstr("cannot carry a unit of energy"));
}

TEST(Quantity, IntegersMayBeWrittenAsWholeRealsOrFormulas) {
  EXPECT_EQ(with("time.steps=1e5").steps, 100000);
  EXPECT_EQ(with("time.steps=0.3 / 0.1").steps, 3);
  EXPECT_THAT(complaint("time.steps=2.5"), HasSubstr("not a whole number"));
  EXPECT_THAT(complaint("time.steps=1e12 + 0.5"), HasSubstr("not a whole number"));
}

TEST(Quantity, WhatCouldBeMisreadIsRefusedWithTheFix) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1,5", "1.5"},
      {"(1,5)", "1.5"},
      {"x = 0 ? 1 : 2", "'=='"},
      {"0.2 < x < 0.4", "&&"},
      {"2 pi", "'* pi'"},
      {"2 (a)", "'* ('"},
      {"a(2)", "unknown function"},
      {"sqr(2)", "'sqrt'"},
      {"sin(1, 5)", "1 argument"},
      {"(1", "never closed"},
      {"1)", "no '('"},
      {"1 +", "cannot be read"},
      {"a ? 1", "cannot be read"},
      {"", "empty"},
      {"1.2.3", "cannot be read"},
      {"gpa", "'gap'"},
      {"e", "q_e"},
      {"z", "2D"},
      {"t", "cannot vary with 't'"},
      {"1 cm", "m^-3"},
      {"1 CM^-3", "'cm'"},
      {"1 m^-3 + 2", "one unit at most"},
      {"(1 m^-3)", "may only end"},
      {"1 / 0", "infinite"},
      {"sqrt(x - 0.5)", "not a finite number at x ="},
      {"0.5 - y", "negative at"},
      {"sqrt(x - 0.5) > 0.1", "not a finite number"},
      {"5 % 2", "'%'"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(complaint("species.s.density='" + text + "'"), HasSubstr(message)) << text;
}

TEST(Quantity, ConstantsMayNotGoInCirclesOrHideBuiltIns) {
  EXPECT_THAT(complaint("constants.a=b"), testing::AllOf(HasSubstr("through itself"), HasSubstr("1 error")));
  EXPECT_THAT(complaint("constants.c=1"), HasSubstr("already has a meaning"));
  EXPECT_THAT(complaint("constants.a=x"), HasSubstr("cannot vary with 'x'"));
  EXPECT_THAT(complaint("constants.gapp=1"), HasSubstr("Did you mean 'gap'"));
}

/// A random formula, and its value at x = 0.3, y = 0.8.
std::pair<std::string, double> random_formula(std::mt19937& random, int depth) {
  if (depth == 0)
    return std::array<std::pair<std::string, double>, 4>{
        {{"x", 0.3}, {"y", 0.8}, {"a", 3}, {"0.25", 0.25}}}[random() % 4];
  const auto [a, left] = random_formula(random, depth - 1);
  const auto [b, right] = random_formula(random, static_cast<int>(random() % depth));
  switch (random() % 6) {
    case 0: return {fmt::format("({} - {})", a, b), left - right};
    case 1: return {fmt::format("({} * -{})", a, b), left * -right};
    case 2: return {fmt::format("({} / (1 + {}^2))", a, b), left / (1 + right * right)};
    case 3: return {fmt::format("min({}, cos({}), x)", a, b), std::min({left, std::cos(right), 0.3})};
    case 4: return {fmt::format("({} < 0.41 ? {} : y)", a, b), left < 0.41 ? right : 0.8};
    default: return {fmt::format("(x > y ? {} : {})", a, b), right};
  }
}

TEST(Quantity, RandomFormulasHaveTheValuesOfTheirTrees) {
  std::mt19937 random(5);
  for (int trial = 0; trial < 40; ++trial) {
    const auto [text, value] = random_formula(random, 5);
    ASSERT_DOUBLE_EQ(drift(text)({0.3, 0.8}), value) << text;
  }
}

}  // namespace
}  // namespace tonks
