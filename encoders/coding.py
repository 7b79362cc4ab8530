"""The kinds of encoder that turn views into a model's input."""

from __future__ import annotations

from encoders.adaptive_pns import AdaptivePns
from encoders.lobe import OpticLobe
from encoders.pixels import Pixels

Encoder = OpticLobe | Pixels | AdaptivePns
