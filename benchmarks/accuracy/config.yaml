# AutoClassifier beside pyRiemann: the tables of docs/accuracy.md.
run: [bci-sessions]

estimators:
  pyriemann-mdm: [tuned_peers.py:TunedMDM]
  pyriemann-fgmdm: [tuned_peers.py:TunedFgMDM]
  pyriemann-logistic: [tuned_peers.py:TunedLogistic]
  pyriemann-lda: [tuned_peers.py:TunedLDA]
  pyriemann-svm: [tuned_peers.py:TunedSVM]
  pyriemann-ridge: [tuned_peers.py:TunedRidge]
titles:
  pyriemann-mdm: MDM
  pyriemann-fgmdm: FgMDM
  pyriemann-logistic: TS + logistic
  pyriemann-lda: TS + LDA
  pyriemann-svm: TS + RBF SVM
  pyriemann-ridge: TS + ridge

comparison:
  methods: &classifiers
    [auto-classifier, pyriemann-mdm, pyriemann-fgmdm, pyriemann-logistic, pyriemann-lda, pyriemann-svm]
  align: false
  permutations: 0
experiments:
  bci-sessions: {methods: *classifiers, align: false}

studies:
  # Nothing was tuned on these. fresh_sets.py has their recipes.
  eeg_arithmetic: data/eeg_arithmetic.npz
  eeg_attention: data/eeg_attention.npz
  emg_3dc: {data: data/emg_3dc.npz, protocol: &own {kind: within-subject, prefer_given: true}}
  daily_sports: data/daily_sports.npz
  fmri_development: data/fmri_development.npz
  japanese_vowels: data/japanese_vowels.npz

  # The defaults were chosen on these, and on bci-sessions.
  emg_force: {data: data/emg_force.npz, protocol: *own}
  emg_myo: {data: data/emg_myo.npz, protocol: *own}
  fmri_abide: data/fmri_abide.npz
  p300_muse: {data: data/p300_muse.npz, protocol: *own}
  polsar_flevoland: data/polsar_flevoland.npz
  ssvep_exo: {data: data/ssvep_exo.npz, protocol: *own}
  uea_natops: data/uea_natops.npz
  force_of_grip:
    data: data/emg_force.npz
    reading: &numbers {label_column: target, target: numbers}
    comparison: &regressors {methods: [auto-regressor, pyriemann-ridge], protocol: {kind: group-folds}}
  age_from_fmri: {data: data/fmri_abide.npz, reading: *numbers, comparison: *regressors}
