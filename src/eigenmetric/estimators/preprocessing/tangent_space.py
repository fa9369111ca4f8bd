"""The tangent space at the affine-invariant mean (Tuzel et al., 2008; Barachant et al., 2012)."""

from eigenmetric.arrays import Array
from eigenmetric.estimators.metric_learning.embedding import Embedding
from eigenmetric.geometry.factors import congruence
from eigenmetric.geometry.means import affine_invariant_mean, inverse_root
from eigenmetric.geometry.spectra import Spectra
from eigenmetric.geometry.validation import Form


class TangentSpace(Embedding):
    """Map X to the vector of log(M^(−½) X M^(−½)), where M is the mean of the training samples.

    Parameters
    ----------
    input : "log" where X holds matrix logarithms.

    Attributes
    ----------
    whitener_ : (d, d) M^(−½).
    """

    def __init__(self, *, input: Form = "spd"):
        self.input = input

    def _learn(self, samples: Spectra, codes: Array, groups: Array | None) -> None:
        self.whitener_ = inverse_root(affine_invariant_mean(samples))

    def _embed(self, samples: Spectra) -> Array:
        whitened = congruence(samples, self.whitener_)
        return whitened.embed(whitened.log_values)
