# A few minutes' worth of `paper`: SPD matrices from each kind of raw data, and one similarity search.
run: [brodatz-pairs, msr, adhd, hdm05, pubfig]
experiments:
  brodatz-pairs:
    protocol: {hardest_pairs: 2}
    methods: {alpha-cml: {variants: []}, leml: false}
  msr:
    methods: [log-euclidean, alpha-cml]
  adhd:
    protocol: {n_splits: 2}
    methods: [log-euclidean]
  hdm05:
    representations: [cov]
    methods: [log-euclidean, leml]
  pubfig:
    protocol: {n_splits: 2}
    methods: [lmnn, ck-lmnn]
