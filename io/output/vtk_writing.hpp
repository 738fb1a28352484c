// The functions that the writers of images and of particles have in common.
#pragma once

#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>
#include <vtkXMLWriter.h>

#include <filesystem>
#include <ostream>

#include "core/problem/problem.hpp"

namespace tonks {

vtkSmartPointer<vtkDataArray> make_array(const char* name, int components, Precision precision);

void stamp(vtkDataSet* data, double time);

/// Adds an observer, so that VTK prints no error messages. The caller reports the error once.
void silence(vtkAlgorithm* algorithm);

/// Opens a file, assigns it to the writer's member `stream`, and runs the writer. Throws if the writer fails.
void run_writer(const std::filesystem::path& file, vtkXMLWriter* writer, std::ostream*& stream);

/// A VTK writer whose output stream belongs to the caller. If VTK opens the file itself, it ignores the
/// result of closing the file. NFS and Lustre may report a full disk or quota only there.
template <class Writer>
class CheckedWriter final : public Writer {
 public:
  static CheckedWriter* New() {
    auto* writer = new CheckedWriter;
    writer->InitializeObjectBase();
    return writer;
  }

  /// The input must have been set. Throws if the file cannot be written.
  void write(const std::filesystem::path& file) { run_writer(file, this, this->Stream); }
};

}  // namespace tonks
