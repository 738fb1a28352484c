add_library(tonks_io STATIC)
target_link_libraries(tonks_io
    PUBLIC tonks_core
    PRIVATE Boost::locale HDF5::HDF5 muparser::muparser nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
            VTK::CommonCore VTK::CommonDataModel VTK::CommonExecutionModel VTK::CommonMisc VTK::IOXML)
target_compile_definitions(tonks_io PUBLIC TONKS_VERSION="${PROJECT_VERSION}")

tonks_unit(tonks_io io_text FILES text/csv.cpp text/encoding.cpp text/files.cpp text/strings.cpp)
tonks_unit(tonks_io io_data FILES
    data/builtin_sets.cpp data/curve_file.cpp data/header_units.cpp data/lxcat.cpp data/lxcat_block.cpp
    data/particle_file.cpp data/three_body.cpp)
tonks_unit(tonks_io io_deck OPTIONS ${cold_options} FILES
    deck/compile_formula.cpp deck/cross_section_set.cpp deck/deck.cpp deck/document.cpp deck/entry.cpp
    deck/output_keys.cpp deck/physics_keys.cpp deck/process_defaults.cpp deck/process_draft.cpp deck/quantity.cpp
    deck/read_collisions.cpp deck/read_field_outputs.cpp
    deck/read_histogram.cpp deck/read_output.cpp deck/read_particle_boundaries.cpp deck/read_processes.cpp
    deck/read_sources.cpp deck/read_species.cpp deck/read_surfaces.cpp deck/reference.cpp deck/references.cpp
    deck/resolved.cpp deck/schema.cpp deck/scope.cpp deck/section.cpp deck/section_file.cpp deck/spelling.cpp
    deck/units.cpp)
tonks_unit(tonks_io io_arrays FILES
    output/history_file.cpp output/openpmd.cpp output/table_file.cpp output/track_files.cpp output/vtk_images.cpp
    output/vtk_particles.cpp output/vtk_writing.cpp)
tonks_unit(tonks_io io_folder OPTIONS ${cold_options} FILES
    output/checkpoint.cpp output/folder.cpp output/hdf5_file.cpp output/numbered_files.cpp output/run_record.cpp
    output/series.cpp)
