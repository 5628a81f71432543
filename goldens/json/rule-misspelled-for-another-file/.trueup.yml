merge:
  - paths: [other.json]
    rules: {/a: countr}
