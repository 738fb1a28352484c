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
  - muparser >=2.3.3
  - nlohmann_json
  - pip
  - pybind11
  - tomlplusplus
  - tqdm
  - vtk
  - xarray
