# For a build without root: see docs/install.md.
name: tonks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - eigen >=3.4,<4
  - fftw
  - fmt
  - hdf5
  - libboost-devel
  - matplotlib-base
  - muparser
  - nlohmann_json
  - tomlplusplus
  - vtk
