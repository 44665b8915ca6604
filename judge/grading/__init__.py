"""Internal. From a class's download to marks: intake, the batch, adjustments and gradebooks."""
