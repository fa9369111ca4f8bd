# The default: the experiment `demo`, on textures that ship with scikit-image; or with `data`, your own samples.
run: null
