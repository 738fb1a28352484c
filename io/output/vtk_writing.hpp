// What the writers of images and of particles share.
#pragma once

#include <vtkDataArray.h>
#include <vtkDataSet.h>
#include <vtkSmartPointer.h>
#include <vtkXMLWriter.h>

#include <filesystem>

#include "core/problem/problem.hpp"

namespace tonks {

vtkSmartPointer<vtkDataArray> make_array(const char* name, int components, Precision precision);

void stamp(vtkDataSet* data, double time);

/// With an observer VTK prints nothing of an error, which its caller reports once.
void silence(vtkAlgorithm* algorithm);

/// For a writer that has its input. Throws if it fails.
void run_writer(const std::filesystem::path& file, vtkXMLWriter* writer);

}  // namespace tonks
