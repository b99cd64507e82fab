# The tables and figures of a run, in reading order. `draw` is a function in driftsift.plots, which
# receives the summary files named in `sources`, and `arguments`.

- name: drift_figure1
  study: drift
  kind: figure
  title: Figure 1. Detection grows with the window
  caption: >-
    How often KS rejects when another feature's values arrive in the place of breast's feature 1,
    with 95% intervals. Every swap is found once the window is large enough. The dashed line is
    feature 1 against itself, the false alarms.
  draw: drift_figures.detection_by_window
  sources: [intervals]
  arguments: {dataset: breast}
  needs: {tables: [breast]}

- name: drift_table1
  study: drift
  kind: table
  title: Table 1. The tables
  caption: The shapes after each table's recipe, and who made the data.
  draw: drift_tables.datasets
  sources: [datasets]

- name: drift_table2
  study: drift
  kind: table
  title: Table 2. Detection on breast, window 20
  caption: >-
    Rows supply the window's values, and columns are the reference features. The diagonal is the
    false alarms. Cells near 0 elsewhere are pairs too alike for KS to tell apart.
  draw: drift_tables.detection_matrix
  sources: [detection]
  arguments: {dataset: breast, window: 20}
  needs: {tables: [breast], any_window: [20]}

- name: drift_table3
  study: drift
  kind: table
  title: Table 3. Detection on breast, window 50
  caption: >-
    As Table 2, with a larger window. Most cells reach 1, and the alike pairs stay near 0. The
    paper's caption says 20 and its text says 50, which is what its numbers fit.
  draw: drift_tables.detection_matrix
  sources: [detection]
  arguments: {dataset: breast, window: 50}
  needs: {tables: [breast], any_window: [50]}

- name: drift_table4
  study: drift
  kind: table
  title: Table 4. Window size on breast
  caption: The numbers behind Figure 1. Each column is the feature swapped with feature 1.
  draw: drift_tables.detection_by_window
  sources: [detection]
  arguments: {dataset: breast}
  needs: {tables: [breast]}

- name: drift_table5
  study: drift
  kind: table
  title: Table 5. Window size on credit-australian
  caption: >-
    Feature 1 is binary. Swaps with continuous features are found in the smallest windows, and
    swaps with the other binary features need large ones.
  draw: drift_tables.detection_by_window
  sources: [detection]
  arguments: {dataset: credit-australian}
  needs: {tables: [credit-australian]}

- name: drift_table6
  study: drift
  kind: table
  title: Table 6. Sensitivity and specificity, as the paper defines them
  caption: >-
    Sensitivity is the mean detection rate over all swaps, with their variance in brackets.
    Specificity is one minus the false alarms. Tables whose features share a distribution, such as
    tic-tac-toe, stay low. Intervals are in drift/summary.csv.
  draw: drift_tables.overall
  sources: [summary]

- name: drift_audit_figure
  study: drift
  kind: figure
  title: The published Table 6 does not show what it says
  caption: >-
    Published sensitivities hardly vary after optdigits, while the right values run from near 0 to
    near 1. The replay, which needs all 20 tables, reuses one result matrix from table to table
    without clearing it. Where it is shown, look for its crosses on the published circles.
  draw: drift_figures.audit
  sources: [audit]
  needs: {any_paper_table: true, any_window: [20, 50, 100, 200]}

- name: drift_audit
  study: drift
  kind: table
  title: Audit of Table 6
  caption: >-
    The published, replayed and right sensitivity at each window size. That a matrix was carried
    over is an inference from these numbers; the authors' code was not seen.
  draw: drift_tables.audit
  sources: [audit]
  needs: {any_paper_table: true, any_window: [20, 50, 100, 200]}

- name: drift_published
  study: drift
  kind: figure
  title: Our values against the published ones
  caption: >-
    Each point is one published number, and points on the diagonal reproduce. The detection rates
    do. Table 6 does only as a replay.
  draw: drift_figures.against_published
  sources: [agreement]
  needs: {any_paper_table: true, any_window: [20, 50, 100, 200]}

- name: drift_agreement
  study: drift
  kind: table
  title: Distance from the published values
  caption: Absolute differences. The paper gives two decimals, and its own trials were random too.
  draw: drift_tables.agreement
  sources: [agreement]
  needs: {any_paper_table: true, any_window: [20, 50, 100, 200]}

- name: drift_heatmap_{dataset}
  study: drift
  kind: figure
  title: Detection on {dataset}
  caption: >-
    The detection rate of every swap. Dark cells off the diagonal are swaps that KS misses. Those
    that stay dark as the window grows are features with the same distribution.
  draw: drift_figures.heat_map
  each_table: true

- name: selection_claims
  study: selection
  kind: table
  title: The paper's claims, on these tables
  caption: >-
    How many tables bear out each claim. Time is judged three ways, because the cache makes many
    subsets nearly free: by seconds, by seconds with the cache off, and by subsets evaluated.
  draw: selection_tables.claims
  sources: [claims]

- name: selection_figure4
  study: selection
  kind: figure
  title: Figure 4. Accuracy of the selected subsets
  caption: >-
    Accuracy on outer folds that took no part in the selection, with 95% intervals. The paper
    compares the two directions after the filter. The crosses are the searches' own scores, which
    are optimistic; the grey line is the tree on all features.
  draw: selection_figures.accuracy
  sources: [summary]

- name: selection_figure5
  study: selection
  kind: figure
  title: Figure 5. Cost of the four searches
  caption: >-
    Median time on one core, filter included, beside the subsets evaluated. Lines span the repeated
    timings. The paper's claim is that the filter makes backward search three times faster.
  draw: selection_figures.cost
  sources: [summary]

- name: selection_searches
  study: selection
  kind: table
  title: The searches in numbers
  caption: >-
    Stability is the agreement of the outer folds' subsets, 1 when identical and near 0 by chance.
    Planted counts the relevant features that were found, where they are known. The subsets are in
    selection/summary.csv.
  draw: selection_tables.searches
  sources: [summary]

- name: selection_ranking
  study: selection
  kind: figure
  title: Symmetrical uncertainty with the class
  caption: >-
    Features from the most to the least informative on their own. The filter drops the grey ones.
    A feature that matters only together with another can be among them.
  draw: selection_figures.ranking
  sources: [ranking]

- name: selection_paths
  study: selection
  kind: figure
  title: Search paths
  caption: >-
    The search's own score at each step. Forward search starts on the left and backward search on
    the right; a marker shows where each stopped.
  draw: selection_figures.paths
  sources: [paths]

- name: detectors_f1
  study: detectors
  kind: figure
  title: Naming the columns that changed
  caption: >-
    F1 of the named columns against the changed ones, as a mean over tables, with 95% intervals.
    A shuffle leaves the column's own distribution as it was, so only a method that looks at
    relations between columns can see it.
  draw: detector_figures.by_shift
  sources: [summary]
  arguments: {score: f1}

- name: detectors_power
  study: detectors
  kind: figure
  title: Power at a matched false-alarm rate
  caption: >-
    Each method's threshold is moved until it alarms on the same share (alpha) of clean windows, so
    that none gains by alarming more.
  draw: detector_figures.by_shift
  sources: [summary]
  arguments: {score: matched_power}

- name: detectors_scores
  study: detectors
  kind: table
  title: The detectors in numbers
  caption: >-
    False alarms are clean windows with any column named. Blame is swapped windows with an
    untouched column named. Pair is swaps recovered exactly. Every shift and table, with
    intervals, is in detectors/summary.csv and detectors/by_table.csv.
  draw: detector_tables.scores
  sources: [summary]

- name: detectors_repair
  study: detectors
  kind: figure
  title: What a swap costs a classifier, and what wins it back
  caption: >-
    C4.5 is trained on the reference, and two features are swapped in the stream. The points are
    the accuracy lost against the unswapped stream, with 95% intervals; 0 is a full repair.
  draw: detector_figures.repair
  sources: [repair]
  needs: {any_target: true}
