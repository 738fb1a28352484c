#include "io/output/vtk_writing.hpp"

#include <vtkCallbackCommand.h>
#include <vtkErrorCode.h>
#include <vtkExecutive.h>
#include <vtkFieldData.h>
#include <vtkNew.h>

#include <cstdlib>
#include <fstream>

#include "io/text/files.hpp"

namespace tonks {
namespace {

// VTK would start a thread on each core only to find the ranges of the arrays. The limit is set through the
// environment, because the VTK header that sets it is not valid C++20.
[[maybe_unused]] const int kOneThread = setenv("VTK_SMP_MAX_THREADS", "1", 0);

}  // namespace

vtkSmartPointer<vtkDataArray> make_array(const char* name, int components, Precision precision) {
  auto array = vtk::TakeSmartPointer(
      vtkDataArray::CreateDataArray(precision == Precision::float32 ? VTK_FLOAT : VTK_DOUBLE));
  array->SetName(name);
  array->SetNumberOfComponents(components);
  return array;
}

void stamp(vtkDataSet* data, double time) {
  const auto when = make_array("TimeValue", 1, Precision::float64);
  when->InsertNextTuple1(time);
  data->GetFieldData()->AddArray(when);
}

void silence(vtkAlgorithm* algorithm) {
  const vtkNew<vtkCallbackCommand> nothing;
  algorithm->AddObserver(vtkCommand::ErrorEvent, nothing);
  algorithm->GetExecutive()->AddObserver(vtkCommand::ErrorEvent, nothing);
}

void run_writer(const std::filesystem::path& file, vtkXMLWriter* writer, std::ostream*& stream) {
  std::ofstream opened(file, std::ios::binary);
  if (!opened) throw_file_error("write", file);
  opened.imbue(std::locale::classic());
  // Raw bytes are many times faster than the default, compressed Base64. 64-bit headers allow more than 4 GB.
  writer->SetDataModeToAppended();
  writer->EncodeAppendedDataOff();
  writer->SetCompressorTypeToNone();
  writer->SetHeaderTypeToUInt64();
  silence(writer);
  stream = &opened;
  const bool written = writer->Write() != 0 && writer->GetErrorCode() == vtkErrorCode::NoError;
  stream = nullptr;
  if (written) opened.close();
  if (!written || !opened) throw_file_error("write", file);
}

}  // namespace tonks
