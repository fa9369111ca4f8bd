# The experiments of the two papers. defaults.yaml defines them.
run: [brodatz-pairs, brodatz-all, msr, adhd, hdm05, osr, pubfig]
