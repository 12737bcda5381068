"""Settings and presets, the one Accelerate loop, and a recipe for each model."""
