add_library(tonks_core STATIC)
target_include_directories(tonks_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:include/tonks>)
target_compile_features(tonks_core INTERFACE $<INSTALL_INTERFACE:cxx_std_20>)
# The linker may keep a program's copy of an inline function, and that copy must round as the library's does.
target_compile_options(tonks_core INTERFACE $<INSTALL_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>>)
target_link_libraries(tonks_core PUBLIC fmt::fmt)

# These sample formulas on the whole grid, or run in every step.
tonks_unit(tonks_core core_sampling FILES
    grid/crossings.cpp grid/density_map.cpp grid/embedded_boundary.cpp grid/lattice.cpp
    problem/collisions.cpp problem/cross_sections.cpp problem/diffusion.cpp
    problem/estimates.cpp problem/output.cpp problem/problem.cpp problem/source_map.cpp)
tonks_unit(tonks_core core_study FILES
    problem/check_additions.cpp problem/controller.cpp problem/cycles.cpp problem/prepare_start.cpp
    problem/start_particles.cpp problem/steady_watch.cpp problem/validate_study.cpp)
tonks_unit(tonks_core core_ambient FILES
    problem/beam_moments.cpp problem/prepare_ambient.cpp problem/prepare_beam.cpp problem/prepare_light.cpp
    problem/boundary_nodes.cpp
    problem/robin_terms.cpp problem/scale_tables.cpp problem/validate_ambient.cpp problem/validate_fluids.cpp
    problem/velocity_tables.cpp)
tonks_unit(tonks_core core_problem OPTIONS ${cold_options} FILES
    problem/cadence.cpp problem/check_table_uses.cpp problem/listed_sources.cpp problem/sample_search.cpp
    problem/table_faults.cpp
    problem/check_inputs.cpp problem/field_names.cpp problem/findings.cpp problem/history.cpp problem/prepare.cpp
    problem/prepare_objects.cpp problem/prepare_output.cpp problem/prepare_particles.cpp problem/validate.cpp
    problem/validate_collisions.cpp problem/validate_output.cpp problem/validate_resolution.cpp
    problem/validate_geometry.cpp problem/validate_sources.cpp problem/validate_surfaces.cpp problem/weights.cpp
    problem/prepare_collisions.cpp problem/prepare_reactions.cpp problem/validate_divergence.cpp
    problem/validate_emissions.cpp problem/validate_gases.cpp problem/validate_reactions.cpp)
