// The functions that the writers of images and of particles have in common.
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

/// Adds an observer, so that VTK prints no error messages. The caller reports the error once.
void silence(vtkAlgorithm* algorithm);

/// Runs a writer whose input is already set. Throws if the writer fails.
void run_writer(const std::filesystem::path& file, vtkXMLWriter* writer);

}  // namespace tonks
