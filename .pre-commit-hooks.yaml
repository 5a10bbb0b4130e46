- id: xfer-tidy
  name: xfer-tidy
  description: Finds slow and wrong CUDA transfers
  language: script
  entry: driver/distribution/hooks/run.sh --whole-program
  files: \.(cu|cuh|c|cc|cpp|cxx|c\+\+|C|h|hh|hpp|hxx|h\+\+|inl|ipp|tcc|tpp)$
  # The files are one program, and xfer-tidy uses every core itself.
  require_serial: true
- id: xfer-tidy-installed
  name: xfer-tidy
  description: The same, with the xfer-tidy that is on the PATH
  language: system
  entry: xfer-tidy --whole-program
  files: \.(cu|cuh|c|cc|cpp|cxx|c\+\+|C|h|hh|hpp|hxx|h\+\+|inl|ipp|tcc|tpp)$
  require_serial: true
