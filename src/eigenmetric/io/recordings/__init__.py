"""EEG, MEG and EMG recordings, and their epochs."""
