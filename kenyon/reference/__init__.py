"""The models in plain float64 NumPy, from the view onwards.

A reference reads the settings of an encoder and the wiring of a circuit. It runs none of their code,
and states their constants again on purpose: a wrong value on either side then shows in parity.
"""
