# The default: the experiment `demo`, on handwritten digits that ship with scikit-learn; or with `data`, your own samples.
run: null
