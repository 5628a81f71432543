merge:
  - paths: [data.yaml]
    rules: {/n: counter}
