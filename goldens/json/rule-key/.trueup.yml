merge:
  - paths: ["*.json"]
    rules:
      /entries: {key: [sku]}
