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
  # These join the paper's four searches, all the features, and C4.5, which are always there.
  selectors: [su_filter, fcbf, random]
  predictors: [naive_bayes]
  random_like: su_backward
  custom: {}
  custom_predictors: {}

detectors:
  protocol: windows
  windows: [20, 100]
  sizes: [1]
  alpha: 0.05
  batch_size: 50
  methods:
    [driftsift, ks, ks_holm, ks_exact, anderson_darling, chi_squared, psi, wasserstein, conditional,
     energy, domain_classifier]
  # These get only a share of the trials: they are costly, or far from keeping alpha.
  effort: {ks: 0.25, psi: 0.25, wasserstein: 0.25, energy: 0.25, domain_classifier: 0.25}
  shifts:
    [swap, shuffle, mean, scale, noise, stuck, missing, partial_swap, many_means, join, prior, none]
  repair_trials: 10
  custom: {}
  custom_shifts: {}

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
      timings: 2
      overrides:
        vehicle: {uncached: false} # It would take a tenth of the run.
    detectors: &small_benchmark
      tables: [heart-c, pima-indians-diabetes, vote]
      trials: 3
      repair_trials: 5

  paper:
    drift:
      tables: &paper_tables
        [breast, credit-australian, haberman, heart-c, heart-statlog, ionosphere, kr-vs-kp,
         letter-recognition, mfeat-mor, nursery, optdigits, page-blocks, pendigits,
         pima-indians-diabetes, segmentation, tic-tac-toe, vehicle, vote, waveform, yeast]
    selection: &paper_selection
      tables:
        [audiology, arrhythmia, soybean, dermatology, cylinder-bands, ionosphere, kr-vs-kp, vehicle,
         vote, synthetic]
      folds: 10
      timings: 3
      overrides:
        arrhythmia: {folds: 3, timings: 2}
        synthetic: {uncached: true} # It has the shape of the paper's table.
    detectors: *small_benchmark

  selectors:
    selection:
      <<: *paper_selection
      selectors: [su_filter, fcbf, best_first, auto, rfe, l1, random]
      predictors: [naive_bayes, knn, logistic, boosting]

  detectors:
    detectors:
      tables: *paper_tables
      trials: 40
      repair_trials: 20
      # driftsift's weights were chosen on the odd-numbered tables, so the figures leave them out.
      tuned_on:
        [breast, haberman, heart-statlog, kr-vs-kp, mfeat-mor, optdigits, pendigits, segmentation,
         vehicle, waveform]
      tuned_effort: 0.1

  # Tables on which none of the detector's weights was chosen or checked.
  detectors_unseen:
    detectors:
      tables: [audiology, cylinder-bands, dermatology, soybean]
      methods: [driftsift, ks_exact, anderson_darling, conditional, energy, domain_classifier]
      trials: 40
      repair_trials: 0

  detector_sizes:
    detectors:
      tables:
        [credit-australian, heart-c, ionosphere, letter-recognition, nursery, page-blocks,
         pima-indians-diabetes, tic-tac-toe, vote, yeast]
      windows: [100]
      sizes: [0.25, 0.5, 0.75, 1]
      methods: [driftsift, ks_exact, anderson_darling, chi_squared, conditional, domain_classifier]
      shifts: [swap, shuffle, mean, scale, noise, missing]
      trials: 8
      repair_trials: 0

  halves:
    detectors:
      protocol: halves
      tables:
        [letter-recognition, page-blocks, colleges, city-weather,
         optdigits, pendigits, segment, kr-vs-kp, mnist]
      tuned_on: [optdigits, pendigits, segment, kr-vs-kp, mnist]
      tuned_effort: 0.25
      windows: [3000]
      sizes: [0.1, 0.25]
      methods: [driftsift, ks_holm, conditional]
      shifts: [uniform, inverted, nudged, jittered, rounded, flipped, shuffled, joined, imputed]
      trials: 4

  entities:
    detectors:
      protocol: entities
      tables: [psid, health-panel, airfare, spanish-firms, innovation, wagepan, nlswork, baseball]
      tuned_on: [wagepan, nlswork, baseball]
      units:
        psid: {units: [id], keys: [year]}
        health-panel: {units: [id], keys: [year]}
        airfare: {units: [id], keys: [year]}
        spanish-firms: {units: [firm], keys: [year]}
        innovation: {units: [company], keys: [year]}
        wagepan: {units: [nr], keys: [year]}
        nlswork: {units: [idcode], keys: [year]}
        baseball: {units: [id], keys: [year]}
      windows: [12000] # the most rows in both tables
      <<: &real_rows
        methods: [driftsift, ks_holm, psi]
        shifts: [times_100, swapped, shuffled, quarter_missing, tenth_999]
        trials: 30
        tuned_effort: 0.1

  days:
    detectors: &days
      protocol: days
      tables: [hotel-rates, police-stops, birthdays, flights-sample, flights, pizzaplace]
      tuned_on: [birthdays, flights, pizzaplace]
      units:
        hotel-rates: {units: [arrival_date], keys: [arrival_date_num]}
        police-stops: {units: [date], keys: [idNum]}
        birthdays: {units: [year, month, day], keys: [date, wday]}
        flights-sample: {units: [month, day], keys: [year, hour, minute, flight, tailnum]}
        flights: {units: [month, day], keys: [year, time_hour, hour, minute, flight, tailnum]}
        pizzaplace: {units: [date], keys: [id, time]}
      windows: [30000]
      <<: *real_rows

  nightly:
    detectors:
      <<: *days
      protocol: nightly
      windows: [28] # days in the reference
      trials: 40

  streams:
    detectors: &streams
      protocol: stream
      tables: [letter-recognition, nursery, pima-indians-diabetes, tic-tac-toe, yeast]
      windows: [25]
      methods: [scan, driftsift, ks_exact]
      shifts: [swap, shuffle, mean, scale, stuck]
      trials: 4

  streams_river:
    detectors:
      <<: *streams
      methods: [scan, driftsift, ks_exact, adwin, kswin]
      effort: {kswin: 0.25}
