add_library(tonks_core STATIC collisions.cpp cross_sections.cpp
    density_map.cpp geometry.cpp lattice.cpp names.cpp source_map.cpp survey.cpp)
target_include_directories(tonks_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(tonks_core SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
