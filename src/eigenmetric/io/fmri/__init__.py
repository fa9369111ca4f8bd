"""fMRI scans, atlases and confounds."""
