# Every setting, at its default. config/README.md explains them.

seed: 0
trials: 1000
batch_size: 500

download: missing
mirror: null

# Your own tables, and pairs of files to compare.
datasets: {}
comparisons: {}

drift:
  windows: [5, 10, 20, 50, 100, 200]
  alpha: 0.05
  p_value: stephens

selection:
  filter:
    rule: share
    share: 0.7222 # The paper kept 52 of 72 features.
    threshold: 0.0
    alpha: 0.05
  uncached: [audiology, dermatology, ionosphere, vehicle, vote]
  cache_mb: 1000

detectors:
  windows: [20, 100]
  alpha: 0.05
  batch_size: 50
  methods: [driftsift, ks, ks_holm, ks_exact, anderson_darling, chi_squared, psi, wasserstein]
  shifts: [swap, shuffle, mean, scale, noise, stuck, missing, none]
  custom: {}

# Each run writes results/<its name>/.
runs:
  bundled:
    drift:
      tables:
        [breast, haberman, heart-c, ionosphere, kr-vs-kp, letter-recognition, nursery, optdigits,
         pima-indians-diabetes, tic-tac-toe, vehicle, vote, yeast]
    selection:
      tables: [soybean, vehicle, vote, synthetic]
      folds: 3
      timings: 1
    detectors: &small_benchmark
      tables: [breast, heart-c, tic-tac-toe, vehicle]
      trials: 20

  paper:
    drift:
      tables: &paper_tables
        [breast, credit-australian, haberman, heart-c, heart-statlog, ionosphere, kr-vs-kp,
         letter-recognition, mfeat-mor, nursery, optdigits, page-blocks, pendigits,
         pima-indians-diabetes, segmentation, tic-tac-toe, vehicle, vote, waveform, yeast]
    selection:
      tables:
        [audiology, arrhythmia, soybean, dermatology, cylinder-bands, ionosphere, kr-vs-kp, vehicle,
         vote, synthetic]
      folds: 10
      timings: 3
      overrides:
        arrhythmia: {folds: 3, timings: 1}
    detectors: *small_benchmark

  detectors:
    detectors:
      tables: *paper_tables
      trials: 200
