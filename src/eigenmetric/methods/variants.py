"""The variants and first steps of any method. Apart from the table of methods, which no job may import."""

UNVARIED = "default"
"""The variant that is the method as it stands."""
ALIGNED = "aligned"
"""The variant that first brings each domain to a common reference."""
ALIGNING_STEP = {"class": "eigenmetric.learners.align:Align", "settings": {}}
REMOVING_STEP = {"class": "eigenmetric.learners.removal:RemoveCovariates", "settings": {}}
