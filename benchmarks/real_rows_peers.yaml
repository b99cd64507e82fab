# Evidently and NannyML join the real-row runs. They are slow, so they get a tenth of the trials.
# snakemake real_rows --configfile benchmarks/real_rows_peers.yaml --sdm conda --cores all
runs:
  entities:
    detectors:
      effort: &effort {evidently: 0.1, nannyml: 0.1}
      custom:
        evidently: &evidently
          function: benchmarks/detector_evidently.py:evidently
          conda: benchmarks/peers_environment.yaml
          typed: true
        nannyml: &nannyml
          <<: *evidently
          function: benchmarks/detector_nannyml.py:nannyml
          params: {daily: false}
  days: &days
    detectors:
      effort: *effort
      custom:
        evidently: *evidently
        nannyml: {<<: *nannyml, params: {daily: true}}
  nightly: *days
