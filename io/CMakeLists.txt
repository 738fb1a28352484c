add_library(tonks_io STATIC)
target_link_libraries(tonks_io
    PUBLIC tonks_core ${CMAKE_DL_LIBS}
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
tonks_unit(tonks_io io_collisions OPTIONS ${cold_options} FILES
    deck/collision_keys.cpp deck/read_curve.cpp deck/read_gases.cpp deck/read_reactions.cpp)
tonks_unit(tonks_io io_user_data OPTIONS ${cold_options} FILES
    deck/data_keys.cpp deck/read_distribution.cpp deck/read_particle_file.cpp deck/read_table_file.cpp deck/table_units.cpp deck/tables.cpp)
tonks_unit(tonks_io io_study FILES data/start_file.cpp deck/read_study.cpp deck/study_keys.cpp deck/value_list.cpp
    output/cycle_file.cpp)
tonks_unit(tonks_io io_tables FILES
    data/meshes/load_library.cpp data/openpmd_input.cpp data/openpmd_particles.cpp data/stl_solid.cpp
    data/tables/arrange_rows.cpp data/tables/column_label.cpp data/tables/openpmd_table.cpp
    data/tables/resample_rows.cpp data/tables/text_table.cpp data/tables/vtk_table.cpp)
tonks_unit(tonks_io io_arrays FILES
    output/history_file.cpp output/impact_file.cpp output/openpmd.cpp output/table_file.cpp output/track_files.cpp output/vtk_images.cpp
    output/vtk_particles.cpp output/vtk_writing.cpp)
tonks_unit(tonks_io io_folder OPTIONS ${cold_options} FILES
    output/checkpoint.cpp output/folder.cpp output/hdf5_file.cpp output/numbered_files.cpp output/run_record.cpp
    output/series.cpp)

add_library(tonks-meshes MODULE)
tonks_unit(tonks-meshes io_meshes FILES data/meshes/mesh_library.cpp data/meshes/stl_surface.cpp)
target_include_directories(tonks-meshes PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(tonks-meshes PRIVATE fmt::fmt VTK::CommonCore VTK::CommonDataModel VTK::FiltersCore VTK::IOGeometry)
set_target_properties(tonks-meshes PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
