# Every run starts from these keys; your file holds only what differs. README.md describes each key.

methods:
  alpha-cml: {n_neighbors: 3, penalty: 1.0, max_triplets: 1000000}
  alpha-nn: {max_iter: 20}
  log-pca: {n_components: 100}
  lmnn-log: &on-logs {penalty: [0.1, 0.01], max_iter: 25}
  ck-log: *on-logs

variants:
  # Other readings of the α-CML paper. The variant `selected` chooses among them on the training data.
  alpha-cml:
    unit-scale: {scale: auto}
    scaled-down: {scale: 0.001}
    scaled-up: {scale: 1000.0}
    search-before-projection: {line_search: before}
    penalty-per-triplet: {loss: mean, penalty: 3.0}
    three-steps: {max_iter: 3}
    re-mined: {n_rounds: 3}
    three-neighbours: {n_neighbors: 3}
    five-neighbours: {n_neighbors: 5}
  alpha-nn:
    best-step: {stop: accuracy}
  # Ablations.
  spectral:
    no-offsets: {offsets: false}
    no-smoothness: {smoothness: 0.0}
    no-congruence: {congruence: false}
    powers-only: {offsets: false, smoothness: 0.0, congruence: false}
    recentred: {recentre: true}
    within-groups: {across_groups: false}
  ck-mmc: &geometries
    hyperbolic: {geometry: hyperbolic}
    mixed: {geometry: mixed}
  ck-lmnn: {<<: *geometries, ten-neighbours: &ten {n_neighbors: 10}}
  lmnn: {ten-neighbours: *ten}

classifiers:
  knn1: {n_neighbors: 1}
  knn3: {n_neighbors: 3}
  knn5: {n_neighbors: 5}
  knn7: {n_neighbors: 7}

representations:
  digits:
    default: {features: gradients, representation: covariance, shrinkage: none}
  textures:
    default: {features: gradients, representation: covariance, shrinkage: none, picture_size: 144, tile_size: 12}
  brodatz:
    default: {features: gabor, representation: covariance, shrinkage: none, tile_size: 80, crop_first: true}
    resized: {features: gabor, representation: covariance, shrinkage: none, picture_size: 256, tile_size: 32}
  msr_action3d:
    ker-rp: {features: motion, representation: kernel, shrinkage: none, ridge: 1.0e-3}
    ker-rp-literal: {features: differences, representation: kernel, shrinkage: none, ridge: 1.0e-7, normalise: true}
    cov: {features: motion, representation: covariance, shrinkage: none, ridge: 1.0e-3}
    frames: {features: motion, representation: frames}
    # The grid of `msr-recipes`: features, whether they are normalised, the ridge, and the kernel's width.
    motion-r7-w0.3: &motion
      {features: motion, normalise: false, representation: kernel, shrinkage: none, ridge: 1.0e-7, kernel_width: 0.3}
    motion-r7-w1: {<<: *motion, ridge: 1.0e-7, kernel_width: 1.0}
    motion-r7-w2.6: {<<: *motion, ridge: 1.0e-7, kernel_width: 2.6}
    motion-r5-w0.3: {<<: *motion, ridge: 1.0e-5, kernel_width: 0.3}
    motion-r5-w1: {<<: *motion, ridge: 1.0e-5, kernel_width: 1.0}
    motion-r5-w2.6: {<<: *motion, ridge: 1.0e-5, kernel_width: 2.6}
    motion-r3-w0.3: {<<: *motion, ridge: 1.0e-3, kernel_width: 0.3}
    motion-r3-w1: {<<: *motion, ridge: 1.0e-3, kernel_width: 1.0}
    motion-r3-w2.6: {<<: *motion, ridge: 1.0e-3, kernel_width: 2.6}
    motion-unit-r7-w0.3: &motion-unit
      {features: motion, normalise: true, representation: kernel, shrinkage: none, ridge: 1.0e-7, kernel_width: 0.3}
    motion-unit-r7-w1: {<<: *motion-unit, ridge: 1.0e-7, kernel_width: 1.0}
    motion-unit-r7-w2.6: {<<: *motion-unit, ridge: 1.0e-7, kernel_width: 2.6}
    motion-unit-r5-w0.3: {<<: *motion-unit, ridge: 1.0e-5, kernel_width: 0.3}
    motion-unit-r5-w1: {<<: *motion-unit, ridge: 1.0e-5, kernel_width: 1.0}
    motion-unit-r5-w2.6: {<<: *motion-unit, ridge: 1.0e-5, kernel_width: 2.6}
    motion-unit-r3-w0.3: {<<: *motion-unit, ridge: 1.0e-3, kernel_width: 0.3}
    motion-unit-r3-w1: {<<: *motion-unit, ridge: 1.0e-3, kernel_width: 1.0}
    motion-unit-r3-w2.6: {<<: *motion-unit, ridge: 1.0e-3, kernel_width: 2.6}
    differences-r7-w0.3: &differences
      {features: differences, normalise: false, representation: kernel, shrinkage: none, ridge: 1.0e-7, kernel_width: 0.3}
    differences-r7-w1: {<<: *differences, ridge: 1.0e-7, kernel_width: 1.0}
    differences-r7-w2.6: {<<: *differences, ridge: 1.0e-7, kernel_width: 2.6}
    differences-r5-w0.3: {<<: *differences, ridge: 1.0e-5, kernel_width: 0.3}
    differences-r5-w1: {<<: *differences, ridge: 1.0e-5, kernel_width: 1.0}
    differences-r5-w2.6: {<<: *differences, ridge: 1.0e-5, kernel_width: 2.6}
    differences-r3-w0.3: {<<: *differences, ridge: 1.0e-3, kernel_width: 0.3}
    differences-r3-w1: {<<: *differences, ridge: 1.0e-3, kernel_width: 1.0}
    differences-r3-w2.6: {<<: *differences, ridge: 1.0e-3, kernel_width: 2.6}
    differences-unit-r7-w0.3: &differences-unit
      {features: differences, normalise: true, representation: kernel, shrinkage: none, ridge: 1.0e-7, kernel_width: 0.3}
    differences-unit-r7-w1: {<<: *differences-unit, ridge: 1.0e-7, kernel_width: 1.0}
    differences-unit-r7-w2.6: {<<: *differences-unit, ridge: 1.0e-7, kernel_width: 2.6}
    differences-unit-r5-w0.3: {<<: *differences-unit, ridge: 1.0e-5, kernel_width: 0.3}
    differences-unit-r5-w1: {<<: *differences-unit, ridge: 1.0e-5, kernel_width: 1.0}
    differences-unit-r5-w2.6: {<<: *differences-unit, ridge: 1.0e-5, kernel_width: 2.6}
    differences-unit-r3-w0.3: {<<: *differences-unit, ridge: 1.0e-3, kernel_width: 0.3}
    differences-unit-r3-w1: {<<: *differences-unit, ridge: 1.0e-3, kernel_width: 1.0}
    differences-unit-r3-w2.6: {<<: *differences-unit, ridge: 1.0e-3, kernel_width: 2.6}
  adhd200:
    default: {representation: inverse-covariance, shrinkage: ledoit-wolf}
  hdm05:
    cov: {features: positions, representation: covariance, shrinkage: none, ridge: 1.0e-3}
    ker-rp: {features: positions, representation: kernel, shrinkage: none, ridge: 1.0e-7}
  osr:
    default: {features: gist, picture_size: 256}

# What runs on your own data.
comparison:
  align: true
  balance_classes: true
  methods:
    # For classes.
    log-euclidean: {classifiers: [knn1, svm]}
    alpha-cml: {classifiers: [knn1, svm]}
    auto: {classifiers: [knn1, svm]}
    tangent: {}
    auto-classifier: {}
    auto-decoder: {optional: true}   # wherever there are epochs
    # For numbers.
    tangent-ridge: {}
    auto-regressor: {}

experiments:
  # The first is the one that runs where none is named.
  demo:
    dataset: digits
    protocol: {kind: folds, n_splits: 5}
    methods:
      log-euclidean: {}
      alpha-cml: {}
      auto: {}
      tangent: {}

  brodatz-pairs:
    dataset: brodatz
    protocol: {kind: leave-one-out, hardest_pairs: 15}
    methods:
      log-euclidean: {classifiers: &neighbours [knn1, knn3, knn5, knn7]}
      alpha-cml: {classifiers: *neighbours, perturbations: 3}
      alpha-nn: {classifiers: *neighbours}
      # There are 1,920 folds, so nothing is searched. These settings did best on the next 15 pairs.
      leml: &fixed-leml {settings: {eta: 100.0, zeta: 2.0, n_partners: 8}}

  brodatz-all:
    dataset: brodatz
    protocol: {kind: random, n_splits: 10, train_share: 0.5}
    methods:
      log-euclidean: {}
      alpha-cml:
        settings: &five {n_neighbors: 5, penalty: 5.0}
        perturbations: 3
        variants: [unit-scale, scaled-down, scaled-up, search-before-projection, penalty-per-triplet,
                   three-steps, re-mined, three-neighbours, selected]
      alpha-guarded: {settings: *five}
      alpha-direct: {settings: {<<: *five, max_iter: 12}, max_splits: 3}
      # Its variant measures each step, against the same triplets.
      alpha-nn: {settings: *five, classifiers: *neighbours, variants: [best-step], max_variant_splits: 3}
      leml: {}
      alpha-cml+leml: {max_splits: 1}
      le-itml: {max_splits: 1}
      rsr-ml: {max_splits: 1, max_test_samples: 896, classifiers: [knn1]}
      cdl: {max_splits: 1}

  msr:
    dataset: msr_action3d
    representations: [ker-rp]
    protocol: {kind: train-groups, train_groups: [1, 3, 5, 7, 9]}
    methods:
      log-euclidean: {representations: [ker-rp, ker-rp-literal, cov]}
      alpha-cml:
        representations: [ker-rp, ker-rp-literal]
        perturbations: 9
        variants: &readings [unit-scale, scaled-down, scaled-up, search-before-projection, penalty-per-triplet,
                             three-steps, re-mined, five-neighbours, selected]
      alpha-guarded: {}
      alpha-nn: {representations: [ker-rp, ker-rp-literal]}
      leml: {}
      alpha-cml+leml: {perturbations: 4}
      le-itml: {}
      rsr-ml: {}
      rsr-ml-airm: {}
      cdl: {}
      cdl-pls: {}
      cov-jh: {representations: [frames]}

  adhd:
    dataset: adhd200
    # The paper's split, if the data has the test release.
    # Its groups are sites, and test subjects come from the training sites, so tuning holds out subjects too.
    protocol: {kind: folds, n_splits: 5, prefer_given: true, tune_by_group: false}
    methods:
      log-euclidean: {}
      alpha-cml: {variants: *readings, perturbations: 4}
      alpha-guarded: {}
      alpha-nn: {}
      leml: {settings: {n_partners: 1}}
      alpha-cml+leml: {}
      le-itml: {settings: {n_partners: 2, n_sweeps: 2}}
      rsr-ml: {settings: {max_iter: 10}}
      rsr-ml-airm: {settings: {max_iter: 10}, max_splits: 1}
      cdl: {}
      cdl-pls: {}
      lcc: {}
      stein: {}
      cholesky: {}

  hdm05:
    dataset: hdm05
    representations: [cov, ker-rp]
    protocol: {kind: train-groups, train_groups: [bd, mm]}
    methods:
      log-euclidean: {}
      alpha-cml: {variants: *readings, perturbations: 29}
      alpha-guarded: {}
      alpha-nn: {}
      leml: {}
      alpha-cml+leml: {perturbations: 9}
      le-itml: {}
      rsr-ml: {}
      rsr-ml-airm: {}
      cdl: {}
      cdl-pls: {}

  # A flat twin has the settings, and so the search, of its Cayley-Klein form, but for the curvature.
  osr:
    dataset: osr
    retrieval: true
    protocol: {kind: per-class, n_splits: 10, train_size: 30}
    methods:
      euclidean: {settings: {n_components: 40}}
      lda: {}
      mmc: {settings: &osr-mmc {penalty: [0.04, 0.02, 0.01], whitening: [0.0, 0.3], max_iter: 30}}
      ck-mmc: {settings: *osr-mmc, variants: [hyperbolic, mixed]}
      lmnn: {settings: &osr-lmnn {n_neighbors: 10, margin: [0.3, 0.6], penalty: [0.03, 0.01], whitening: 0.0, max_iter: 30}}
      ck-lmnn: {settings: *osr-lmnn, variants: [hyperbolic, mixed]}

  pubfig:
    dataset: pubfig
    retrieval: true
    protocol: {kind: per-class, n_splits: 10, train_size: 30}
    methods:
      euclidean: {settings: {n_components: 200}}
      lda: {}
      mmc: {settings: &pubfig-mmc {penalty: [0.01, 0.005, 0.003], whitening: 0.3, max_iter: 25}}
      ck-mmc: {settings: *pubfig-mmc, variants: [hyperbolic, mixed]}
      lmnn: {settings: &pubfig-lmnn {whitening: 0.3, max_iter: 25}}
      ck-lmnn: {settings: *pubfig-lmnn, variants: [hyperbolic, mixed]}

  balance:
    dataset: balance
    retrieval: true
    protocol: {kind: random, n_splits: 10, train_share: 0.4}
    methods:
      euclidean: {settings: {n_components: 4}}
      lda: {}
      mmc: {settings: &balance-mmc {whitening: 0.0}}
      ck-mmc: {settings: *balance-mmc}
      lmnn: {settings: &balance-lmnn {margin: [0.3, 1.0], penalty: [0.03, 0.01], whitening: 0.0},
             variants: [ten-neighbours], max_variant_splits: null}
      ck-lmnn: {settings: *balance-lmnn, variants: [ten-neighbours], max_variant_splits: null}

  brodatz-pairs-cv:
    dataset: brodatz
    protocol: {kind: folds, n_splits: 8, pooled: true, hardest_pairs: 15, picking_share: 0.5}
    methods:
      log-euclidean: {}
      alpha-cml:
        classifiers: *neighbours
        perturbations: 3
        variants: [unit-scale, scaled-down, scaled-up, search-before-projection, penalty-per-triplet,
                   three-steps, re-mined, five-neighbours]
      alpha-nn: {classifiers: *neighbours}
      leml: *fixed-leml
      tangent: {}
      mdm: {}
      spectral: {classifiers: *neighbours, variants: [no-congruence, powers-only, recentred]}
      auto: {}

  brodatz-resized:
    dataset: brodatz
    representations: [resized]
    protocol: {kind: random, n_splits: 10, train_share: 0.5}
    methods:
      log-euclidean: &nearest {classifiers: [knn1]}
      alpha-cml: {<<: *nearest, settings: *five}
      alpha-nn: *nearest
      leml: *nearest

  brodatz-resized-pairs:
    dataset: brodatz
    representations: [resized]
    protocol: {kind: leave-one-out, hardest_pairs: 15}
    methods:
      log-euclidean: *nearest
      alpha-cml: *nearest

  msr-subjects:
    dataset: msr_action3d
    representations: [ker-rp]
    protocol: {kind: random-groups, n_splits: 10, train_size: 5}
    methods: &across-groups
      log-euclidean: {}
      alpha-cml: {perturbations: 3}
      alpha-guarded: {}
      alpha-nn: {classifiers: [knn1]}
      leml: {}
      alpha-cml+leml: {max_splits: 1}
      le-itml: {}
      rsr-ml: {max_splits: 1}
      cdl: {}
      stein: {classifiers: *neighbours}
      affine-invariant: {}
      tangent: {}
      mdm: {max_splits: 3}
      spectral: {}
      auto: {}
      lmnn-log: {max_splits: 1}
      ck-log: {max_splits: 1}

  msr-recipes:
    dataset: msr_action3d
    representations: &recipes [
      motion-r7-w0.3, motion-r7-w1, motion-r7-w2.6,
      motion-r5-w0.3, motion-r5-w1, motion-r5-w2.6,
      motion-r3-w0.3, motion-r3-w1, motion-r3-w2.6,
      motion-unit-r7-w0.3, motion-unit-r7-w1, motion-unit-r7-w2.6,
      motion-unit-r5-w0.3, motion-unit-r5-w1, motion-unit-r5-w2.6,
      motion-unit-r3-w0.3, motion-unit-r3-w1, motion-unit-r3-w2.6,
      differences-r7-w0.3, differences-r7-w1, differences-r7-w2.6,
      differences-r5-w0.3, differences-r5-w1, differences-r5-w2.6,
      differences-r3-w0.3, differences-r3-w1, differences-r3-w2.6,
      differences-unit-r7-w0.3, differences-unit-r7-w1, differences-unit-r7-w2.6,
      differences-unit-r5-w0.3, differences-unit-r5-w1, differences-unit-r5-w2.6,
      differences-unit-r3-w0.3, differences-unit-r3-w1, differences-unit-r3-w2.6]
    protocol: {kind: train-groups, train_groups: [1, 3, 5, 7, 9]}
    methods: &nearest-only
      log-euclidean: {classifiers: [knn1]}
      alpha-cml: {classifiers: [knn1], batches: 2}

  msr-recipes-subjects:
    dataset: msr_action3d
    representations: *recipes
    protocol: {kind: random-groups, n_splits: 5, train_size: 5}
    methods: *nearest-only

  hdm05-actors:
    dataset: hdm05
    representations: [cov, ker-rp]
    protocol: {kind: group-combinations, train_size: 2}
    methods: *across-groups

  adhd-sites:
    dataset: adhd200
    # Two sites have only controls, so the sites are scored as one.
    protocol: {kind: leave-group-out, pooled: true}
    methods:
      log-euclidean: {}
      alpha-cml: {}
      cdl: {}
      stein: {classifiers: *neighbours}
      tangent: {}
      mdm: {}
      spectral: {}
      auto: {}

  # The competition's task: each subject's first day trains, and the second tests.
  bci-sessions:
    dataset: bci_iv2a
    protocol: {kind: across-sessions, prefer_given: true}
    align: true
    methods: &decoders
      log-euclidean: {classifiers: [svm]}
      tangent: {}
      mdm: {}
      auto-classifier: {}

  bci-subjects:
    dataset: bci_iv2a
    protocol: {kind: across-subjects}
    align: true
    methods: *decoders

# What the report calls an experiment, a representation or a method, if not by its name.
titles:
  demo: the handwritten digits
  brodatz-pairs: Brodatz pairs
  brodatz-all: Brodatz 112 classes
  msr: MSR-Action3D
  adhd: ADHD-200
  hdm05: HDM05
  osr: OSR
  pubfig: PubFig
  brodatz-pairs-cv: Brodatz pairs, by folds
  brodatz-resized: Brodatz 112 classes, resized
  brodatz-resized-pairs: Brodatz pairs, resized
  msr-recipes: MSR-Action3D, all recipes
  msr-recipes-subjects: MSR-Action3D, all recipes on other subjects
  msr-subjects: MSR-Action3D, other subjects
  hdm05-actors: HDM05, other actors
  adhd-sites: ADHD-200, unseen sites
  balance: Balance scale
  bci-sessions: BCI IV 2a, across sessions
  bci-subjects: BCI IV 2a, across subjects
  cov: covariance
  ker-rp: Ker-RP
  ker-rp-literal: Ker-RP as worded
