"""From embeddings to likelihood ratios, and how good they are: arrays in, arrays out."""
