merge:
  - paths: [data.json]
    rules: {/*/n: counter}
