merge:
  - paths: [data.json]
    rules: {/: {key: [k]}}
