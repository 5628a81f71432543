merge:
  - {paths: [words.txt], rules: {"": set}}
