"""GLM, at z.ai."""
