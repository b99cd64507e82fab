# NannyML needs an older Python and pandas than driftsift does.
channels: [conda-forge]
dependencies:
  - python=3.11
  - pip
  - pip: [evidently==0.7.23, nannyml==0.13.1, pandas<3]
