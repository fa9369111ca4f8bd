# The libraries of the jobs under `--sdm conda`. The package itself comes from where the run was started.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python >=3.11,<3.14
  - charset-normalizer >=3.4
  - filelock >=4.2
  - jinja2 >=3.1
  - matplotlib-base >=3.9
  - nibabel >=5.2
  - nilearn >=0.13
  - numba >=0.61
  - numpy >=2.0
  - openpyxl >=3.1
  - pandas >=2.2
  - pillow >=10.4
  - pooch >=1.8
  - psutil >=6.0
  - pydantic >=2.9
  - scikit-image >=0.24
  - scikit-learn >=1.8
  - scipy >=1.15
  - threadpoolctl >=3.5
  - tqdm >=4.66
  # For recordings, and for MATLAB 7.3.
  - h5py >=3.11
  - mne-base >=1.11
  - pymatreader >=1.0
