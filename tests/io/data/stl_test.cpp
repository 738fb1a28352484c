// Objects from STL files.
#include <gmock/gmock.h>

#include <cmath>

#include "app/verify/sample_files.hpp"
#include "core/grid/embedded_boundary.hpp"
#include "io/text/strings.hpp"
#include "tests/support/data_files.hpp"

namespace tonks {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Triangles joined(Triangles first, const Triangles& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Triangles inside_out(Triangles triangles) {
  for (auto& triangle : triangles) std::swap(triangle[0], triangle[1]);
  return triangles;
}

class Stl : public testing::Test {
 protected:
  /// The file is in mm, and the formula uses the constant mm.
  void expect_shape(int dimensions, const std::string& file, const std::string& formula,
                    const std::string& shift = "[0, 0, 0]") {
    folder.add("part.stl", file);
    const Problem found =
        folder.parse(empty_box(dimensions), {"object.o={file='part.stl', scale='1 mm', shift=" + shift + "}"})
            .problem;
    const Problem expected =
        folder.parse(empty_box(dimensions) + "[constants]\nmm = 1e-3", {"object.o.inside=" + formula})
            .problem;
    EXPECT_EQ(found.embedded_boundary->owner, expected.embedded_boundary->owner) << formula;
    EXPECT_THAT(found.embedded_boundary->level_set,
                testing::Pointwise(testing::FloatNear(5e-4), expected.embedded_boundary->level_set))
        << formula;
  }
  std::string refusal(const std::string& file, const std::string& keys = "scale='1 mm'") {
    folder.add("part.stl", file);
    return folder.error(empty_box(3), {"object.o={file='part.stl', " + keys + "}"});
  }

  DeckFolder folder;
};

const Triangles kBrick = box_triangles({2.2, 3.3, 1.1}, {7.1, 6.01, 8.4});
const std::string kBrickSection = "x > 2.2 * mm && x < 7.1 * mm && y > 3.3 * mm && y < 6.01 * mm";
const std::string kBrickFormula = kBrickSection + " && z > 1.1 * mm && z < 8.4 * mm";

TEST_F(Stl, EachFormOfAFileGivesTheSurfaceOfTheFormula) {
  Triangles one_flipped = kBrick;
  std::swap(one_flipped[0][0], one_flipped[0][1]);
  const Triangles with_needle = joined(kBrick, {{kBrick[0][0], kBrick[0][0], kBrick[0][1]}});
  for (const std::string& file :
       {binary_stl(kBrick), ascii_stl(kBrick), replaced(ascii_stl(kBrick), {"\n"}, "\r\n"),
        binary_stl(inside_out(kBrick)), binary_stl(one_flipped), binary_stl(with_needle)})
    expect_shape(3, file, kBrickFormula);
}

TEST_F(Stl, ASharpTipHasItsShape) {
  const Vertex a{1.1, 1.2, 1.3};
  const Vertex b{9.3, 1.2, 1.3};
  const Vertex c{1.1, 3.9, 1.3};
  const Vertex d{1.1, 1.2, 8.2};
  expect_shape(3, binary_stl({{a, c, b}, {a, b, d}, {a, d, c}, {b, c, d}}),
               "x > 1.1 * mm && y > 1.2 * mm && z > 1.3 * mm && (x / mm - 1.1) / 8.2 + (y / mm - 1.2) / 2.7 "
               "+ (z / mm - 1.3) / 6.9 < 1");
}

TEST_F(Stl, BodiesMayOverlapAndHaveCavities) {
  const Triangles other = box_triangles({4.2, 1.3, 4.1}, {5.9, 9.1, 6.4});
  const std::string across = "x > 4.2 * mm && x < 5.9 * mm && z > 4.1 * mm && z < 6.4 * mm";
  expect_shape(3, binary_stl(joined(kBrick, other)),
               "(" + kBrickFormula + ") || (" + across + " && y > 1.3 * mm && y < 9.1 * mm)");
  expect_shape(3, binary_stl(joined(box_triangles({-1, -1, -1}, {11, 11, 11}), inside_out(kBrick))),
               "(" + kBrickFormula + ") == 0");
}

TEST_F(Stl, APlaneGridTakesTheSectionEvenAlongAFace) {
  expect_shape(2, binary_stl(kBrick), kBrickSection, "[0, 0, '-5 mm']");
  expect_shape(2, binary_stl(box_triangles({2.2, 3.3, 0}, {7.1, 6.01, 0.1})), kBrickSection);
  expect_shape(1, binary_stl(kBrick), "x > 3.2 * mm && x < 8.1 * mm", "['1 mm', '-4 mm', '-2 mm']");
}

TEST_F(Stl, OnlyAPartThatIsNotRoundDrawsAWarningInRZ) {
  folder.add("ball.stl", binary_stl(sphere_triangles(3, 16)));
  const auto warnings = [&](const std::string& shift) {
    return folder
        .parse(
            "grid = {geometry = 'cylindrical', cells = [16, 16], size = [0.01, 0.01]}\ntime = {step = 1, "
            "steps = 0}\nboundary.r_high.field = 'conductor'",
            {"object.o={file='ball.stl', scale='1 mm', shift=" + shift + "}"})
        .warnings;
  };
  EXPECT_THAT(warnings("[0, 0, 0.005]"), testing::IsEmpty());
  EXPECT_THAT(warnings("[0.002, 0, 0.005]"), testing::Contains(HasSubstr("not round about the z axis")));
}

TEST_F(Stl, AFaultNamesItsCause) {
  Triangles open = kBrick;
  open.pop_back();
  EXPECT_THAT(refusal(binary_stl(open)), AllOf(HasSubstr("not closed"), HasSubstr("(2.2, 6.01, 8.4)")));
  EXPECT_THAT(refusal(binary_stl(kBrick).substr(0, 500)),
              testing::AnyOf(HasSubstr("not closed"), HasSubstr("damaged")));
  EXPECT_THAT(refusal(binary_stl(joined(kBrick, box_triangles({7.1, 3.3, 1.1}, {9, 6.01, 8.4})))),
              HasSubstr("Unite the bodies"));
  EXPECT_THAT(refusal("ISO-10303-21;\nHEADER;\n"), HasSubstr("not an STL file"));
  EXPECT_THAT(refusal(binary_stl(kBrick), "scale=1"),
              AllOf(HasSubstr("covers no node"), HasSubstr("x = 2.2 to 7.1 m"), HasSubstr("\"1 mm\"")));
  EXPECT_THAT(refusal(binary_stl(sphere_triangles(3, 8)), "scale=1"),
              AllOf(HasSubstr("fills the whole box"), HasSubstr("\"1 mm\"")));
  EXPECT_THAT(refusal(binary_stl(kBrick), "inside='x < 0'"), HasSubstr("Keep one of the two"));
}

}  // namespace
}  // namespace tonks
