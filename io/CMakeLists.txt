add_library(tonks_io STATIC
    encoding.cpp files.cpp text.cpp
    tables/curve_file.cpp tables/fits.cpp tables/lxcat.cpp tables/particle_file.cpp tables/table_text.cpp
    deck/compile_formula.cpp deck/deck.cpp deck/document.cpp deck/entry.cpp deck/cross_section_set.cpp
    deck/inheritance.cpp deck/read_collisions.cpp deck/read_field_outputs.cpp deck/read_processes.cpp
    deck/quantity.cpp deck/read_fields.cpp deck/read_histogram.cpp deck/read_output.cpp deck/read_species.cpp
    deck/read_contacts.cpp deck/read_sources.cpp deck/read_surfaces.cpp deck/references.cpp
    deck/reference.cpp deck/resolved.cpp deck/review.cpp deck/schema.cpp deck/scope.cpp deck/section.cpp
    deck/section_file.cpp deck/spelling.cpp deck/units.cpp
    output/checkpoint.cpp output/hdf5_file.cpp output/numbered_files.cpp output/openpmd.cpp output/table_file.cpp
    output/folder.cpp output/history_file.cpp output/run_record.cpp output/series.cpp output/track_files.cpp
    output/vtk_images.cpp output/vtk_particles.cpp output/vtk_writing.cpp)
target_link_libraries(tonks_io
    PUBLIC tonks_core
    PRIVATE fmt::fmt HDF5::HDF5 Iconv::Iconv muparser::muparser nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
            VTK::CommonCore VTK::CommonDataModel VTK::CommonExecutionModel VTK::CommonMisc VTK::IOXML)
target_compile_definitions(tonks_io PUBLIC TONKS_VERSION="${PROJECT_VERSION}")
