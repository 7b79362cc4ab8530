"""The kinds of encoder that turn views into a circuit's input."""

from __future__ import annotations

from encoders.lobe import OpticLobe

Encoder = OpticLobe
