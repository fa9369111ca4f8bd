# From NIfTI scans to a report and a model. Paths start from the folder of this file.
#
#   python examples/nifti/make_scans.py
#   eigenmetric run examples/nifti/config.yaml --out results/nifti
#
# docs/own-data.md describes each key.

data: data/scans.csv

reading:
  atlas: data/atlas.nii.gz
  detrend: true
  high_pass: 0.009
  low_pass: 0.08
  confound_columns: [trans_*]

descriptor:
  representation: correlation
