merge:
  - paths: [data.yaml]
    rules: {/: set}
