"""The classic extractors and scorers, the network trainer, and the blueprints that train a system by any method."""
