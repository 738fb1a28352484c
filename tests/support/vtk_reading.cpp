#include "tests/support/vtk_reading.hpp"

#include <vtkCellData.h>
#include <vtkDataArray.h>
#include <vtkIdList.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>
#include <vtkXMLImageDataReader.h>
#include <vtkXMLPolyDataReader.h>

#include <stdexcept>

namespace tonks {
namespace {

std::map<std::string, std::vector<double>> arrays_of(vtkFieldData* data) {
  std::map<std::string, std::vector<double>> arrays;
  for (int k = 0; k < data->GetNumberOfArrays(); ++k) {
    vtkDataArray* array = data->GetArray(k);
    if (array == nullptr) continue;
    std::vector<double>& values = arrays[array->GetName()];
    const int components = array->GetNumberOfComponents();
    for (vtkIdType i = 0; i < array->GetNumberOfValues(); ++i) {
      values.push_back(array->GetComponent(i / components, static_cast<int>(i % components)));
    }
  }
  return arrays;
}

}  // namespace

VtkFile::VtkFile(const std::filesystem::path& file) {
  const vtkNew<vtkXMLImageDataReader> images;
  const vtkNew<vtkXMLPolyDataReader> clouds;
  vtkXMLReader* reader = file.extension() == ".vti" ? static_cast<vtkXMLReader*>(images) : clouds;
  if (reader->CanReadFile(file.c_str()) == 0) throw std::runtime_error("VTK cannot read " + file.string());
  reader->SetFileName(file.c_str());
  reader->Update();
  vtkDataSet* data = reader->GetOutputAsDataSet();
  for (const auto& [name, values] : arrays_of(data->GetFieldData()))
    time = name == "TimeValue" ? values.at(0) : time;
  point_data = arrays_of(data->GetPointData());
  cell_data = arrays_of(data->GetCellData());
  if (vtkImageData* image = vtkImageData::SafeDownCast(data)) {
    image->GetDimensions(extent.points.data());
    image->GetOrigin(origin.data());
    image->GetSpacing(spacing.data());
    return;
  }
  vertices = vtkPolyData::SafeDownCast(data)->GetNumberOfVerts();
  const vtkNew<vtkIdList> ids;
  for (vtkIdType i = 0; i < vtkPolyData::SafeDownCast(data)->GetNumberOfLines(); ++i) {
    data->GetCellPoints(i, ids);
    lines.emplace_back(ids->begin(), ids->end());
  }
  for (vtkIdType i = 0; i < data->GetNumberOfPoints(); ++i) data->GetPoint(i, points.emplace_back().data());
}

double VtkFile::at(const std::string& array, const Index3& node, int component) const {
  const std::vector<double>& values = point_data.at(array);
  return values.at(extent.index(node) * (values.size() / extent.count()) + component);
}

std::vector<SeriesEntry> read_series(const std::filesystem::path& index) {
  const vtkNew<vtkXMLDataParser> parser;
  parser->SetFileName(index.c_str());
  if (parser->Parse() == 0) throw std::runtime_error("VTK cannot read " + index.string());
  vtkXMLDataElement* collection = parser->GetRootElement()->FindNestedElementWithName("Collection");
  std::vector<SeriesEntry> entries;
  for (int i = 0; i < collection->GetNumberOfNestedElements(); ++i) {
    vtkXMLDataElement* entry = collection->GetNestedElement(i);
    entries.push_back(
        {std::stod(entry->GetAttribute("timestep")), index.parent_path() / entry->GetAttribute("file")});
  }
  return entries;
}

}  // namespace tonks
