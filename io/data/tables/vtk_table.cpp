// A VTK image as a table.
#include <vtkDataArray.h>
#include <vtkFieldData.h>
#include <vtkImageData.h>
#include <vtkMatrix3x3.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkStringArray.h>
#include <vtkXMLImageDataReader.h>

#include "io/data/tables/gridded.hpp"
#include "io/data/tables/text_table.hpp"
#include "io/text/value_error.hpp"

namespace tonks {
namespace {

std::vector<LabelledArray> image_axes(vtkImageData* image, bool round) {
  // A map of Tonks names its axes.
  auto* names = vtkStringArray::SafeDownCast(image->GetFieldData()->GetAbstractArray("axes"));
  std::vector<LabelledArray> axes;
  for (i64 axis = 0; axis < 3; ++axis) {
    const int first = image->GetExtent()[2 * axis];
    const int last = image->GetExtent()[2 * axis + 1];
    if (last == first) continue;
    if (!(image->GetSpacing()[axis] > 0) || !image->GetDirectionMatrix()->IsIdentity())
      throw ValueError("the image is rotated or mirrored. Resample it along x, y and z.");
    const bool named = names != nullptr && axis < names->GetNumberOfValues();
    LabelledArray& own = axes.emplace_back();
    own.label.name =
        named ? std::string(names->GetValue(axis)) : std::string(1, (round ? "ryz" : "xyz")[axis]);
    for (int i = first; i <= last; ++i)
      own.numbers.push_back(image->GetOrigin()[axis] + i * image->GetSpacing()[axis]);
  }
  return axes;
}

}  // namespace

GriddedTable read_vtk_image(const std::filesystem::path& file) {
  vtkObject::GlobalWarningDisplayOff();
  const vtkNew<vtkXMLImageDataReader> reader;
  reader->SetFileName(file.c_str());
  const bool read = reader->CanReadFile(file.c_str()) != 0 && reader->Update(0, nullptr) != 0;
  vtkImageData* image = reader->GetOutput();
  if (!read || image->GetNumberOfPoints() < 2 || image->GetPointData()->GetNumberOfArrays() == 0) {
    throw ValueError(
        "this is not a whole VTK image with point data. In ParaView, apply 'Resample To Image', and save the "
        "result as .vti.");
  }
  const bool round = image->GetFieldData()->HasArray("geometry") != 0;
  const std::vector<LabelledArray> axes = image_axes(image, round);
  constexpr std::array<std::array<const char*, 3>, 2> kComponents{{{"x", "y", "z"}, {"r", "theta", "z"}}};
  GriddedTable table;
  for (int index = 0; index < image->GetPointData()->GetNumberOfArrays(); ++index) {
    vtkDataArray* array = image->GetPointData()->GetArray(index);
    const int components =
        array != nullptr && array->GetName() != nullptr ? array->GetNumberOfComponents() : 0;
    for (int k = 0; k < components && components <= 3; ++k) {
      if ((std::ssize(table.columns) + 1) * image->GetNumberOfPoints() > kLargestTable)
        throw ValueError(
            "the image has more numbers than a table may have. Save only the arrays that you need.");
      LabelledArray values{{label_in_header(array->GetName()).name},
                           std::vector<double>(image->GetNumberOfPoints())};
      if (components > 1) values.label.name += std::string("_") + kComponents[round ? 1 : 0][k];
      for (vtkIdType i = 0; i < image->GetNumberOfPoints(); ++i)
        values.numbers[i] = array->GetComponent(i, k);
      table.columns.push_back({axes, std::move(values)});
    }
  }
  return table;
}

}  // namespace tonks
