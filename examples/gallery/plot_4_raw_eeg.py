"""
Letting the decoder find the features
=====================================

Someone looks at one of three lights, which flicker at 9, 13 or 17 Hz. ``AutoDecoder`` is told only the
sampling rate. It has to find out by itself that the frequency is what matters.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.signal import welch

from eigenmetric import AutoDecoder

random, rate = np.random.default_rng(0), 128
y, times = np.resize([9, 13, 17], 120), np.arange(2 * rate) / rate
flicker = np.sin(2 * np.pi * (y[:, None] * times + random.random((120, 1))))
epochs = random.normal(size=(120, 4, len(times))) + np.array([[0.3], [0.2], [0.1], [0.0]]) * flicker[:, None]

model = AutoDecoder(sampling_rate=rate).fit(epochs[:60], y[:60])
print(f"Accuracy: {model.score(epochs[60:], y[60:]):.0%}")
print(model.found_)

# %%
# The mean spectrum of each class shows the same lines.
frequencies, powers = welch(epochs[:, 0], rate)
for light in np.unique(y):
    plt.plot(frequencies, powers[y == light].mean(axis=0), label=f"{light} Hz light")
plt.gca().set(xlabel="Frequency, Hz", ylabel="Power in the first channel", xlim=(2, 30))
plt.legend()
plt.show()
